// The panel, the same in the workbench and in a widget. It shows the HTML that Python sends, and
// sends back the data of each button in it that is pressed.

import { Clock } from "./clock";
import { Confirmation } from "./confirmation";
import type { Connection, Listener } from "./connection";
import { element, withCode } from "./dom";
import type { Reply, Request, View } from "./messages";
import type { Sections } from "./sections";

// A second press that comes this soon is part of a double click.
const DOUBLE_CLICK_MS = 700;

export class Panel implements Listener {
  readonly node = element("div", { className: "drills drills-panel" });
  readonly head = element("div", { className: "drills-head" });
  readonly clock: Clock;

  private readonly confirmation = new Confirmation();
  private readonly notes = element("div");
  private readonly message = element("p", { className: "drills-warning", role: "alert" });
  /** For each action: when it may be pressed again. */
  private readonly heldUntil = new Map<string, number>();
  private fault = "";
  private shownNotes = "";
  /** The sections as they were when a request was refused. Once they change, that may not hold. */
  private refusedAt: string | undefined;

  /** `onReply` does what is the host's own business, such as showing code to compare. */
  constructor(
    private readonly connection: Connection,
    private readonly sections: Sections,
    private readonly onReply: (reply: Reply) => void,
    ...besideTheClock: Node[]
  ) {
    this.clock = new Clock(connection, this.confirmation, ...besideTheClock);
    this.head.append(this.clock.node, this.confirmation.node, this.notes, this.message);
    this.node.append(this.head, ...sections.nodes);
    this.node.addEventListener("click", (event) => void this.onClick(event));
    this.say("");
    connection.listeners.add(this);
    if (connection.view) this.onView(connection.view);
  }

  onView(view: View): void {
    this.clock.draw();
    this.sections.show(view.sections);
    if (this.refusedAt && this.refusedAt !== JSON.stringify(view.sections)) this.say("");
    if (this.shownNotes !== view.notes.join("")) {
      this.shownNotes = view.notes.join("");
      const note = (text: string) =>
        element("p", { className: "drills-warning" }, ...withCode(text));
      this.notes.replaceChildren(...view.notes.map(note));
    }
  }

  onFault(message: string): void {
    if (message !== this.fault) this.say(message);
    this.fault = message;
  }

  onReloaded(): void {
    this.say("");
  }

  async request(request: Request): Promise<void> {
    if (!this.fault) this.say("");
    const reply = await this.connection.request(request);
    if (!reply) return;
    // A note may already say why the request was refused.
    if (reply.message && !reply.view?.notes.includes(reply.message)) {
      this.say(reply.message);
      this.refusedAt = JSON.stringify(reply.view?.sections);
    }
    this.onReply(reply);
  }

  dispose(): void {
    this.connection.listeners.delete(this);
    this.clock.dispose();
  }

  private say(text: string): void {
    this.refusedAt = undefined;
    this.message.replaceChildren(...withCode(text));
    this.message.hidden = !text;
  }

  private async onClick({ target }: MouseEvent): Promise<void> {
    const control = (target as Element).closest<HTMLElement>("[data-action]");
    const { action, value, confirm, consent } = control?.dataset ?? {};
    if (!action || control?.ariaDisabled === "true") return;
    if (performance.now() < (this.heldUntil.get(action) ?? 0)) return;
    if (confirm && !(await this.confirmation.ask(confirm, consent ?? "Yes"))) return;
    const held = performance.now() + (confirm ? 0 : DOUBLE_CLICK_MS);
    this.heldUntil.set(action, Number.POSITIVE_INFINITY);
    await this.request({ action, value });
    this.heldUntil.set(action, held);
  }
}
