// The side panel. It holds the active file's bench, and leaves when that is none of ours.

import type { ILabShell, JupyterFrontEnd } from "@jupyterlab/application";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { LabIcon } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";
import { isPresent } from "../panel/presence";
import type { Bench, Surroundings } from "./bench";
import type { OpenFile, OpenFiles } from "./files";
import { FolderBench } from "./folder-bench";
import type { Homes } from "./home";
import { NotebookBench } from "./notebook-bench";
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
  /** The active file's, if it has one. */
  bench: Bench | undefined;

  private readonly benches = new WeakMap<NotebookPanel, Bench>();
  private readonly folderBenches = new Map<string, FolderBench>();
  /** For each other file: the folder of the exercise that it is part of, if any. */
  private readonly folders = new WeakMap<OpenFile, Promise<string | null>>();
  private madeRoom = false;
  /** The last bench that was held. Work in a terminal or a scratch notebook is on its clock. */
  private timed: Bench | undefined;

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly notebooks: INotebookTracker,
    private readonly files: OpenFiles,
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

  private refresh(): void {
    if (isPresent() || !document.hidden) void this.timed?.connection.refresh(isPresent());
    if (!this.bench && !document.hidden) void this.follow();
  }

  private async follow(): Promise<void> {
    const widget = this.app.shell.currentWidget;
    const bench = await this.benchOf(widget);
    if (widget !== this.app.shell.currentWidget) return;
    if (bench === this.bench) return;
    const isNew = bench && !bench.connection.view;
    const opening = bench?.connection.request({ action: "open" });
    if (isNew) await Promise.all([opening, this.server.loadStyle()]);
    const shown = bench?.connection.view ? bench : undefined;
    if (widget !== this.app.shell.currentWidget || shown === this.bench) return;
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
    if ((this.app.shell.currentWidget?.node.offsetWidth ?? 0) < NARROWEST_NOTEBOOK)
      this.labShell?.collapseLeft();
  }

  private async benchOf(widget: Widget | null): Promise<Bench | undefined> {
    const file = this.files.of(widget);
    // A project's tests are run in a terminal, with the task still in sight.
    const staysOn = this.bench instanceof FolderBench && widget?.node.querySelector(".jp-Terminal");
    if (!file) return staysOn ? this.bench : undefined;
    await file.ready;
    const notebook = this.notebooks.find((one) => one === widget);
    if (notebook && isOurs(notebook)) {
      const bench = this.benches.get(notebook) ?? new NotebookBench(notebook, this.surroundings);
      this.benches.set(notebook, bench);
      return bench;
    }
    const folder = await this.folderOf(file);
    if (folder === null) return undefined;
    const bench =
      this.folderBenches.get(folder) ?? new FolderBench(folder, this.files, this.surroundings);
    this.folderBenches.set(folder, bench);
    bench.watch(file);
    return bench;
  }

  /** Only its path is sent. */
  private folderOf(file: OpenFile): Promise<string | null> {
    const asking =
      this.folders.get(file) ??
      this.server.send(file.localPath, { action: "view" }).then(
        ({ view }) => view?.folder ?? null,
        () => {
          this.folders.delete(file); // It is asked again.
          return null;
        },
      );
    this.folders.set(file, asking);
    return asking;
  }

  private get surroundings(): Surroundings {
    return {
      server: this.server,
      open: (path) => this.app.commands.execute("docmanager:open", { path }),
      home: this.homes && ((folder) => void this.homes?.open(folder)),
      runCell: () => this.app.commands.execute("notebook:run-cell"),
      reveal: () => this.reveal(),
      checkKeys: this.checkKeys,
    };
  }
}

/** Only such a notebook is ever sent to the server extension, which says what it is for. */
function isOurs({ context }: NotebookPanel): boolean {
  const call = /^(\w+ = )?drills\.\w+\(/m;
  const cells = context.model.sharedModel.cells;
  return cells.some((cell) => cell.cell_type === "code" && call.test(cell.getSource()));
}
