// What ties a bench to a notebook's cells.

import { PathExt } from "@jupyterlab/coreutils";
import type { Notebook, NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import { Connection } from "../panel/connection";
import { addScratch } from "../panel/document";
import { button, element, write } from "../panel/dom";
import type { Reply, Scratch, Section } from "../panel/messages";
import { Bench, type Surroundings } from "./bench";

type Cell = NonNullable<Notebook["activeCell"]>;

const SETTLING_MS = 3000;

export class NotebookBench extends Bench {
  private readonly toolbarClock = new Widget({ node: element("div", { className: "drills" }) });

  constructor(
    private readonly notebook: NotebookPanel,
    around: Surroundings,
  ) {
    const { context, content } = notebook;
    super(
      new Connection((request) => around.server.send(context.localPath, request), context),
      around,
    );
    const toolbarTime = button("", () => around.reveal(), "drills-toolbar-clock");
    this.panel.clock.onTick = (time, phase) => {
      write(toolbarTime, `${phase === "late" ? "⚠ " : ""}${time}`);
      toolbarTime.dataset.phase = phase;
    };
    this.panel.node.addEventListener("keydown", (event) => this.leaveOnEscape(event));
    toolbarTime.title = "Show the workbench";
    this.toolbarClock.node.append(toolbarTime);
    this.toolbarClock.hide();
    notebook.toolbar.insertItem(0, "agent-drills-clock", this.toolbarClock);
    content.activeCellChanged.connect(() => this.followActiveCell());
    content.node.addEventListener("input", () => this.followActiveCell());
    notebook.disposed.connect(() => {
      this.panel.dispose();
      this.connection.dispose();
    });
  }

  /** While the panel is out of sight, the notebook's toolbar has the clock. */
  override set inSight(visible: boolean) {
    this.toolbarClock.setHidden(visible || !this.connection.view?.timer);
  }

  /** The statement is in the panel, so a notebook opens at its answer. */
  override resume(): void {
    super.resume();
    if (!this.hasQuestions) this.goToAnswer();
  }

  protected get folder(): string {
    return PathExt.dirname(this.notebook.context.path);
  }

  protected override onReply(reply: Reply): void {
    if (reply.edit) {
      this.tabs.select("");
      this.goToAnswer();
    }
    super.onReply(reply);
    if (reply.scratch) void this.debug(reply.scratch);
  }

  protected override onSelect(section: Section, byHand: boolean): void {
    super.onSelect(section, byHand);
    const [answer] = section.cells;
    if (byHand && answer && this.hasQuestions) void this.goTo(answer, "start");
  }

  private goToAnswer(): void {
    const [answer] = this.sections.flatMap((section) => section.cells);
    if (!answer) return;
    void this.goTo(answer, "start").then(async (cell) => {
      holdAtTheTop(cell);
      await cell?.ready;
      // So that Enter edits it. The learner may have gone elsewhere meanwhile.
      const { content, node } = this.notebook;
      if (content.activeCell === cell && content.mode === "command" && node.offsetParent) {
        cell?.node.focus({ preventScroll: true });
      }
    });
  }

  /** The kernel knows only the cells that have been run, so the answer's come first. */
  private async debug(scratch: Scratch): Promise<void> {
    const id = addScratch(scratch, this.notebook.context);
    await this.notebook.sessionContext.ready;
    for (const needed of scratch.needs) {
      if (await this.goTo(needed, "auto")) await this.around.runCell();
    }
    const cell = await this.goTo(id, "start");
    cell?.node.focus({ preventScroll: true });
    if (cell && scratch.run) await this.around.runCell();
  }

  private leaveOnEscape({ key, target }: KeyboardEvent): void {
    if (key !== "Escape" || (target as Element).closest("dialog")) return;
    const { content } = this.notebook;
    if (content.activeCell?.model.type === "code") content.activeCell.editor?.focus();
    else content.activate();
  }

  private async goTo(id: string, align: "start" | "auto"): Promise<Cell | undefined> {
    const { content } = this.notebook;
    const index = content.widgets.findIndex((cell) => cell.model.id === id);
    if (index < 0) return undefined;
    content.deselectAll();
    content.activeCellIndex = index;
    await content.scrollToItem(index, align).catch(() => {}); // A later scroll took its place.
    return content.widgets[index];
  }

  protected async goToLine(id: string, line: number): Promise<void> {
    const cell = await this.goTo(id, "auto");
    await cell?.ready;
    if (!cell?.editor) return;
    cell.inputHidden = false;
    const index = Math.min(line, cell.editor.lineCount) - 1;
    const text = cell.editor.getLine(index) ?? "";
    const start = { line: index, column: text.length - text.trimStart().length };
    cell.editor.focus();
    cell.editor.setCursorPosition(start);
    cell.editor.revealPosition(start);
  }

  private followActiveCell(): void {
    const id = this.notebook.content.activeCell?.model.id ?? "";
    const question = this.sections.find(({ cells }) => cells.includes(id));
    if (question && this.hasQuestions) this.tabs.select(question.name);
  }
}

/** The cells above change height for a moment, while they are drawn and the side panels move. */
function holdAtTheTop(cell: Cell | undefined): void {
  const cells = cell?.node.parentElement;
  if (!cell || !cells) return;
  const observer = new ResizeObserver(() => cell.node.scrollIntoView({ block: "start" }));
  const release = () => observer.disconnect();
  observer.observe(cells);
  setTimeout(release, SETTLING_MS);
  for (const event of ["wheel", "pointerdown", "keydown"]) {
    window.addEventListener(event, release, { once: true, capture: true });
  }
}
