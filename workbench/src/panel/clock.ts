// The clock's face and buttons.

import type { Confirmation } from "./confirmation";
import type { Connection } from "./connection";
import { button, element, write } from "./dom";
import type { Timer } from "./messages";

export type Phase = "idle" | "running" | "slow" | "late" | "passed";

const TICK_MS = 250;

export class Clock {
  readonly node = element("div", { className: "drills-clock", role: "group", ariaLabel: "Clock" });
  onTick: (time: string, phase: Phase) => void = () => {};

  private readonly time = element("span", { className: "drills-time", role: "timer" });
  private readonly toggle = button("", (event) => this.startOrPause(event), "drills-toggle");
  private readonly reset = button("Reset", () => void this.askToReset());
  private readonly phase = element("span", { className: "drills-phase", role: "status" });
  private readonly targets = element("span", { className: "drills-quiet drills-targets" });
  private readonly bar = element("div");
  private readonly parMark = element("i");
  private readonly ticking = setInterval(() => this.draw(), TICK_MS);

  constructor(
    private readonly connection: Connection,
    private readonly confirmation: Confirmation,
    ...beside: Node[]
  ) {
    const track = element("div", { className: "drills-track" }, this.bar, this.parMark);
    this.node.append(this.time, this.toggle, this.reset, ...beside);
    this.node.append(track, this.phase, this.targets);
    this.reset.ariaLabel = "Reset the clock";
  }

  draw(): void {
    const { view, seconds } = this.connection;
    this.node.hidden = !view?.timer;
    if (!view?.timer) return;
    const { running, par, limit, state, resettable, label } = view.timer;
    const [phase, words] = phaseOf(view.timer, seconds);
    this.node.dataset.phase = phase;
    write(this.time, format(seconds));
    write(this.phase, label || words);
    write(this.toggle, running ? "Pause" : seconds ? "Resume" : "Start");
    write(this.targets, `${par ? `par ${format(par)} · ` : ""}limit ${format(limit)}`);
    this.bar.style.width = `${Math.min((100 * seconds) / limit, 100)}%`;
    this.parMark.style.left = `${(100 * par) / limit}%`;
    this.parMark.hidden = !par;
    this.toggle.hidden = state === "ended";
    this.reset.hidden = !resettable;
    this.onTick(format(seconds), phase);
  }

  dispose(): void {
    clearInterval(this.ticking);
  }

  private startOrPause({ detail: clicks }: MouseEvent): void {
    if (clicks > 1) return; // The second click of a double click would undo the first.
    void this.connection.press(this.connection.view?.timer?.running ? "pause" : "start");
  }

  private async askToReset(): Promise<void> {
    const question = `The ${format(this.connection.seconds)} on the clock will be lost.`;
    if (await this.confirmation.ask(question, "Reset it")) await this.connection.press("reset");
  }
}

function phaseOf({ running, par, limit, state }: Timer, seconds: number): [Phase, string] {
  if (state === "ended") return ["idle", "Ended"];
  if (state === "passed" && !running) return ["passed", "✓ Passed"];
  if (seconds >= limit) return ["late", "⚠ Over the limit"];
  if (!running) return ["idle", seconds ? "Paused" : "Ready"];
  return par && seconds >= par ? ["slow", "Past par"] : ["running", "Running"];
}

function format(seconds: number): string {
  const whole = Math.floor(seconds);
  const two = (number: number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
