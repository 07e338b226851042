// The side panel. It holds the active notebook's bench, and leaves when that is none of ours.

import type { ILabShell, JupyterFrontEnd } from "@jupyterlab/application";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { LabIcon } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";
import { isPresent } from "../panel/presence";
import { Bench } from "./bench";
import type { Homes } from "./home";
import type { Host } from "./server";

// How soon a hint, a Check or a reset from a cell, a command or another tab shows here.
export const REFRESH_MS = 3000;
// If less than this is left for the notebook, the file browser gives way, once.
const NARROWEST_NOTEBOOK = 760;

export const icon = new LabIcon({
  name: "agent-drills:stopwatch",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none">
    <g class="jp-icon3" stroke="#616161" stroke-width="2" stroke-linecap="round">
      <circle cx="12" cy="13.5" r="7.5"/><path d="M12 9.5v4l2.5 2M9.5 2.5h5"/>
    </g></svg>`,
});

export class Workbench extends Widget {
  /** The active notebook's, if it has one. */
  bench: Bench | undefined;

  private readonly benches = new WeakMap<NotebookPanel, Bench>();
  private madeRoom = false;
  /** The last bench that was held. Work in a terminal or a scratch notebook is on its clock. */
  private timed: Bench | undefined;

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly notebooks: INotebookTracker,
    private readonly labShell: ILabShell | null,
    private readonly server: Host,
    private readonly homes: Homes | undefined,
    private readonly checkKeys: () => string,
  ) {
    super();
    this.id = "agent-drills-workbench";
    this.addClass("drills-workbench");
    this.node.setAttribute("role", "region");
    this.node.ariaLabel = "Workbench";
    this.title.icon = icon;
    this.title.caption = "Workbench";
  }

  start(): void {
    this.app.shell.currentChanged?.connect(() => void this.follow());
    this.notebooks.currentChanged.connect(() => void this.follow());
    setInterval(() => this.refresh(), REFRESH_MS);
    window.addEventListener("focus", () => this.refresh());
    window.addEventListener("resize", () => this.fitAll());
    void this.follow();
  }

  /** Opens the side panel, and leaves the focus where it is. */
  reveal(): void {
    if (this.bench && !this.isVisible) this.app.shell.activateById(this.id);
  }

  protected override onAfterShow(): void {
    if (this.bench) this.bench.inSight = true;
    this.fitAll();
  }

  /** To our least width, which goes by the window's. */
  private fitAll(): void {
    for (let outer = this.parent; outer; outer = outer.parent) outer.fit();
  }

  protected override onAfterHide(): void {
    if (this.bench) this.bench.inSight = false;
  }

  private get active(): NotebookPanel | undefined {
    return this.notebooks.find((notebook) => notebook === this.app.shell.currentWidget);
  }

  private refresh(): void {
    if (isPresent() || !document.hidden) void this.timed?.connection.refresh(isPresent());
    if (!this.bench && !document.hidden) void this.follow();
  }

  private async follow(): Promise<void> {
    const notebook = this.active;
    await notebook?.context.ready;
    const bench = notebook && isOurs(notebook) ? this.benchFor(notebook) : undefined;
    if (bench === this.bench) return;
    const isNew = bench && !bench.connection.view;
    const opening = bench?.connection.request({ action: "open" });
    if (isNew) await Promise.all([opening, this.server.loadStyle()]);
    const shown = bench?.connection.view ? bench : undefined;
    if (notebook !== this.active || shown === this.bench) return;
    this.hold(shown);
    if (isNew) shown?.resume();
  }

  private hold(bench: Bench | undefined): void {
    if (this.bench) this.bench.inSight = false;
    this.bench = bench;
    this.timed = bench ?? this.timed;
    this.node.replaceChildren(...(bench ? [bench.panel.node] : []));
    if (!bench) {
      this.parent = null;
      return;
    }
    if (!this.parent) {
      this.app.shell.add(this, "right", { rank: 0 });
      this.reveal();
      requestAnimationFrame(() => this.makeRoom());
    }
    bench.inSight = this.isVisible;
  }

  private makeRoom(): void {
    if (this.madeRoom) return;
    this.madeRoom = true;
    if ((this.active?.node.offsetWidth ?? 0) < NARROWEST_NOTEBOOK) this.labShell?.collapseLeft();
  }

  private benchFor(notebook: NotebookPanel): Bench {
    const bench =
      this.benches.get(notebook) ??
      new Bench(notebook, {
        server: this.server,
        open: (path) => void this.app.commands.execute("docmanager:open", { path }),
        home: this.homes && ((folder) => void this.homes?.open(folder)),
        runCell: () => this.app.commands.execute("notebook:run-cell"),
        reveal: () => this.reveal(),
        checkKeys: this.checkKeys,
      });
    this.benches.set(notebook, bench);
    return bench;
  }
}

/** Only such a notebook is ever sent to the server extension, which says what it is for. */
function isOurs({ context }: NotebookPanel): boolean {
  const call = /^(\w+ = )?drills\.\w+\(/m;
  const cells = context.model.sharedModel.cells;
  return cells.some((cell) => cell.cell_type === "code" && call.test(cell.getSource()));
}
