// A notebook's line to Python. It reports what the learner does, in order, and keeps the last view.
// Python works every time and verdict out from these reports, so nothing here can disagree with it.

import { apply, type Document, pageOf, watch } from "./document";
import type { Reply, Request, View } from "./messages";

/** Rejects with an error whose message is fit to show. */
export type Send = (request: Request) => Promise<Reply>;

export interface Listener {
  onView(view: View): void;
  /** With the error's message, or with "" once a reply has come again. */
  onFault?(message: string): void;
  /** What was said about the cells no longer holds. */
  onReloaded?(): void;
}

const TYPING_REPORT_MS = 2000;

export class Connection {
  view: View | null = null;
  readonly listeners = new Set<Listener>();

  private viewAt = 0;
  private disposed = false;
  private queue: Promise<unknown> = Promise.resolve();
  private refreshing: Promise<unknown> | undefined;
  /** How many presses of the clock's buttons have been drawn, but not yet answered. */
  private presses = 0;
  private typing: { cell: string; unreported: boolean; timer: number } | undefined;
  private readonly cells: ReturnType<typeof watch> | undefined;

  /** Only Jupyter's own front ends have a `document` to give. */
  constructor(
    private readonly send: Send,
    private readonly document: Document | undefined,
  ) {
    this.cells =
      document &&
      watch(document, {
        onTyped: (cell) => this.typed(cell),
        onRearranged: () => void this.refresh(),
        onReloaded: () => {
          for (const listener of this.listeners) listener.onReloaded?.();
          void this.request({ action: "open" });
        },
      });
  }

  /** The clock counts on from the last view, so that it needs no word from Python to tick. */
  get seconds(): number {
    const { seconds = 0, running = false } = this.view?.timer ?? {};
    return seconds + (running ? (performance.now() - this.viewAt) / 1000 : 0);
  }

  /** Never rejects: a fault goes to the listeners, and gives null. */
  request(request: Request): Promise<Reply | null> {
    if (request.action !== "view") this.reportTyping();
    const turn = this.queue;
    const reply = turn.then(() => this.exchange(request));
    // A Check may be slow, and neither Pause nor a hint should wait for it.
    this.queue = request.action === "check" ? turn : reply;
    return reply;
  }

  /** `present` tells that the learner is here, so that the time counts. */
  refresh(present = true): Promise<unknown> {
    // One that still waits for its turn will do for this one too.
    this.refreshing ??= this.queue.then(() => {
      this.refreshing = undefined;
      return this.request({ action: "view", present });
    });
    return this.refreshing;
  }

  /** It is drawn at once, and the reply corrects it. */
  async press(action: "start" | "pause" | "reset"): Promise<void> {
    if (!this.view?.timer) return;
    const seconds = action === "reset" ? 0 : this.seconds;
    const timer = { ...this.view.timer, seconds, running: action === "start", label: "" };
    const reply = this.request({ action });
    this.show({ ...this.view, timer });
    this.presses += 1;
    const view = (await reply)?.view;
    this.presses -= 1;
    if (view) this.show(view);
  }

  show(view: View): void {
    if (this.presses && this.view) {
      this.view = { ...view, timer: this.view.timer };
    } else {
      this.view = view;
      this.viewAt = performance.now();
    }
    for (const listener of this.listeners) listener.onView(this.view);
  }

  fail(message: string): void {
    for (const listener of this.listeners) listener.onFault?.(message);
  }

  dispose(): void {
    this.disposed = true;
    this.cells?.stop();
    clearTimeout(this.typing?.timer);
  }

  private async exchange(request: Request): Promise<Reply | null> {
    if (this.disposed) return null;
    const { document, cells } = this;
    const page = document && pageOf(document);
    const changes = cells?.changes;
    try {
      const reply = await this.send({ round: this.view?.timer?.round, ...request, page });
      this.fail("");
      if (reply.view) this.show(reply.view);
      const { edit } = reply;
      if (edit && page) cells?.unwatched(() => apply(edit, page, document));
      // The reply says whether a verdict is outdated, but only for the cells that it was sent.
      if (request.action === "check" && cells?.changes !== changes) void this.refresh();
      return reply;
    } catch (error) {
      this.fail(error instanceof Error ? error.message : String(error));
      return null;
    }
  }

  /** The first change is reported at once, and those that follow it now and then. */
  typed(cell: string): void {
    if (this.typing?.cell === cell) {
      this.typing.unreported = true;
      return;
    }
    void this.request({ action: "typed", cell });
    const timer = setTimeout(() => this.reportTyping(), TYPING_REPORT_MS);
    this.typing = { cell, unreported: false, timer };
  }

  private reportTyping(): void {
    const typing = this.typing;
    this.typing = undefined;
    clearTimeout(typing?.timer);
    if (typing?.unreported) void this.request({ action: "typed", cell: typing.cell });
  }
}
