// One exercise's panel in the workbench, whether it is written in a notebook or in files.

import { Notification } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import type { Connection } from "../panel/connection";
import { button, element, write } from "../panel/dom";
import type { Reply, Section, Timer, View } from "../panel/messages";
import { Panel } from "../panel/panel";
import { Tabs } from "../panel/sections";
import { followLinks } from "./links";
import type { Host } from "./server";

export interface Surroundings {
  server: Host;
  /** Opens a file, by its path on the server, and gives its widget. */
  open(path: string): Promise<unknown>;
  /** Opens a workspace's home page. A front end with room for one document has none. */
  home: ((folder: string) => void) | undefined;
  /** Runs the active cell, to its end. */
  runCell(): Promise<unknown>;
  /** Brings the workbench into view. */
  reveal(): void;
  /** The keys for Check, as a person would write them. */
  checkKeys(): string;
}

// Most Checks are over sooner, and should not flicker.
const SLOW_CHECK_MS = 250;

export abstract class Bench {
  readonly panel: Panel;

  private readonly title = element("h2", { className: "drills-subject" });
  private readonly announcer = element("div", { className: "drills-unseen", role: "status" });
  private readonly checkButton = button("Check", () => void this.check(), "drills-primary");
  protected readonly tabs = new Tabs((section, byHand) => this.onSelect(section, byHand));
  private readonly homeButton = button("Home", () => this.goHome(), "drills-to-home");
  private readonly waited = element("span", { className: "drills-quiet" });
  private checking = false;
  /** As the last view had it. */
  private timer: Timer | null = null;

  constructor(
    readonly connection: Connection,
    protected readonly around: Surroundings,
  ) {
    this.checkButton.classList.add("drills-check-button");
    const onReply = (reply: Reply) => this.onReply(reply);
    this.panel = new Panel(this.connection, this.tabs, onReply, this.checkButton);
    this.connection.listeners.add({ onView: (view) => this.onView(view) });
    const bar = element("progress", { ariaLabel: "Checking" });
    this.panel.head.prepend(this.homeButton, this.title, this.announcer);
    this.panel.head.append(element("div", { className: "drills-checking" }, bar, this.waited));
    followLinks(this.panel.node, {
      file: (name) => this.openBeside(name),
      section: (name) => this.tabs.select(name),
      line: (cell, line) => void this.goToLine(cell, line),
    });
  }

  /** The one that its links are relative to. */
  protected abstract get folder(): string;

  /** `place` is a cell's id, or a file's name. */
  protected abstract goToLine(place: string, line: number): Promise<void>;

  set inSight(_visible: boolean) {}

  /** It opens at its last verdict. */
  resume(): void {
    const checked = this.sections.find(({ verdict }) => verdict);
    if (checked && !this.hasQuestions) this.tabs.select(checked.name);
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

  private goHome(): void {
    this.around.home?.(PathExt.join(this.folder, this.connection.view?.home ?? ""));
  }

  protected get sections(): Section[] {
    return this.connection.view?.sections ?? [];
  }

  protected get hasQuestions(): boolean {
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
    this.checkButton.title = `Check your answer as it is on the page (${this.around.checkKeys()})`;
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

  protected onReply({ checked, comparison, open }: Reply): void {
    if (checked) {
      this.tabs.showVerdict(checked);
      write(this.announcer, this.tabs.selected?.verdict?.summary ?? "");
    }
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
    void this.around.open(PathExt.join(this.folder, name));
  }

  protected onSelect(section: Section, _byHand: boolean): void {
    this.checkButton.hidden = !section.checkable;
  }
}
