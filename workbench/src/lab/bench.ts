// One notebook's panel in the workbench, and what ties it to that notebook's cells.

import { Notification } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import type { Notebook, NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import { Connection } from "../panel/connection";
import { addScratch } from "../panel/document";
import { button, element, write } from "../panel/dom";
import type { Reply, Request, Scratch, Section, Timer, View } from "../panel/messages";
import { Panel } from "../panel/panel";
import { Tabs } from "../panel/sections";
import { followLinks } from "./links";
import type { Host } from "./server";

type Cell = NonNullable<Notebook["activeCell"]>;

export interface Surroundings {
  server: Host;
  /** Opens a notebook, by its path on the server. */
  open(path: string): void;
  /** Opens a workspace's home page. A front end with room for one document has none. */
  home: ((folder: string) => void) | undefined;
  /** Runs the active cell, to its end. */
  runCell(): Promise<unknown>;
  /** Brings the workbench into view. */
  reveal(): void;
  /** The keys for Check, as a person would write them. */
  checkKeys(): string;
}

const SETTLING_MS = 3000;
// Most Checks are over sooner, and should not flicker.
const SLOW_CHECK_MS = 250;

export class Bench {
  readonly connection: Connection;
  readonly panel: Panel;

  private readonly title = element("h2", { className: "drills-subject" });
  private readonly announcer = element("div", { className: "drills-unseen", role: "status" });
  private readonly checkButton = button("Check", () => void this.check(), "drills-primary");
  private readonly tabs = new Tabs((section, byHand) => this.onSelect(section, byHand));
  private readonly toolbarTime = button("", () => this.around.reveal(), "drills-toolbar-clock");
  private readonly toolbarClock = new Widget({ node: element("div", { className: "drills" }) });
  private readonly homeButton = button("Home", () => this.goHome(), "drills-to-home");
  private readonly waited = element("span", { className: "drills-quiet" });
  private checking = false;
  /** As the last view had it. */
  private timer: Timer | null = null;

  constructor(
    private readonly notebook: NotebookPanel,
    private readonly around: Surroundings,
  ) {
    const { context, content } = notebook;
    this.checkButton.classList.add("drills-check-button");
    const send = (request: Request) => around.server.send(context.localPath, request);
    this.connection = new Connection(send, context);
    const onReply = (reply: Reply) => this.onReply(reply);
    this.panel = new Panel(this.connection, this.tabs, onReply, this.checkButton);
    this.connection.listeners.add({ onView: (view) => this.onView(view) });
    this.panel.clock.onTick = (time, phase) => {
      write(this.toolbarTime, `${phase === "late" ? "⚠ " : ""}${time}`);
      this.toolbarTime.dataset.phase = phase;
    };
    const bar = element("progress", { ariaLabel: "Checking" });
    this.panel.head.prepend(this.homeButton, this.title, this.announcer);
    this.panel.head.append(element("div", { className: "drills-checking" }, bar, this.waited));
    followLinks(this.panel.node, {
      file: (name) => this.openBeside(name),
      section: (name) => this.tabs.select(name),
      line: (cell, line) => void this.goToLine(cell, line),
    });
    this.panel.node.addEventListener("keydown", (event) => this.leaveOnEscape(event));
    this.toolbarTime.title = "Show the workbench";
    this.toolbarClock.node.append(this.toolbarTime);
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
  set inSight(visible: boolean) {
    this.toolbarClock.setHidden(visible || !this.connection.view?.timer);
  }

  get canCheck(): boolean {
    return Boolean(this.tabs.selected?.checkable);
  }

  async check(): Promise<void> {
    if (this.checking || !this.canCheck) return;
    this.setChecking(true);
    const began = performance.now();
    const ticking = setInterval(() => {
      this.panel.node.toggleAttribute("data-checking", true);
      write(this.waited, `Checking, ${Math.floor((performance.now() - began) / 1000)} s`);
    }, SLOW_CHECK_MS);
    await this.panel.request({ action: "check", section: this.tabs.selected?.name });
    clearInterval(ticking);
    this.panel.node.toggleAttribute("data-checking", false);
    this.setChecking(false);
  }

  focus(): void {
    this.tabs.focus();
  }

  /** The statement is in the panel, so a notebook opens at its answer, and at its last verdict. */
  resume(): void {
    if (this.hasQuestions) return;
    const checked = this.sections.find(({ verdict }) => verdict);
    if (checked) this.tabs.select(checked.name);
    this.goToAnswer();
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

  private goHome(): void {
    const folder = PathExt.dirname(this.notebook.context.path);
    this.around.home?.(PathExt.join(folder, this.connection.view?.home ?? ""));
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

  private get sections(): Section[] {
    return this.connection.view?.sections ?? [];
  }

  private get hasQuestions(): boolean {
    return Boolean(this.connection.view?.questions);
  }

  private setChecking(checking: boolean): void {
    this.checking = checking;
    this.checkButton.ariaDisabled = String(checking);
    if (checking) write(this.announcer, "Checking");
  }

  private onView({ title, timer, home }: View): void {
    // A new title is a new level, whose task is read from its beginning.
    if (title !== this.title.textContent) this.tabs.scrollToTheTops();
    this.homeButton.hidden = home === null || !this.around.home;
    write(this.title, title);
    this.checkButton.title = `Check the cells as they are on the page (${this.around.checkKeys()})`;
    const before = this.timer;
    this.timer = timer;
    if (!timer || !before) return;
    if (timer.round !== before.round) {
      this.tabs.select("");
    } else if (timer.running && before.seconds < timer.limit && timer.seconds >= timer.limit) {
      const message = `${title}: the time is up. You can still finish.`;
      Notification.warning(message, { autoClose: 15_000 });
    }
  }

  private onReply({ checked, comparison, edit, open, scratch }: Reply): void {
    if (edit) {
      this.tabs.select("");
      this.goToAnswer();
    }
    if (checked) {
      this.tabs.showVerdict(checked);
      write(this.announcer, this.tabs.selected?.verdict?.summary ?? "");
    }
    if (scratch) void this.debug(scratch);
    if (comparison) this.compare(comparison);
    if (open) this.openBeside(open);
  }

  /** Two files side by side need the whole window. */
  private compare(html: string): void {
    const dialog = element("dialog", { className: "drills-comparison", innerHTML: html });
    dialog.ariaLabel = "Code to compare with yours";
    dialog.prepend(button("Close", () => dialog.close()));
    dialog.addEventListener("close", () => dialog.remove());
    this.panel.node.append(dialog);
    dialog.showModal();
  }

  private openBeside(name: string): void {
    this.around.open(PathExt.join(PathExt.dirname(this.notebook.context.path), name));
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

  private async goToLine(id: string, line: number): Promise<void> {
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

  private onSelect(section: Section, byHand: boolean): void {
    this.checkButton.hidden = !section.checkable;
    const [answer] = section.cells;
    if (byHand && answer && this.hasQuestions) void this.goTo(answer, "start");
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
