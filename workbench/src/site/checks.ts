// The page's end of the worker that runs answers. It replaces one that has gone silent.

import type { FromChecks, Job, Run, Settings, ToChecks } from "./protocol";

const WATCH_MS = 500;
// Counted in ticks and not by the clock, so that a laptop's sleep is no time-out.
const MOST_SILENT_TICKS = 8;
const STUCK = ["ending", "timeout", "The code was still running after 4 s, within one call."];
const NOT_LOADED = ["machine", "The checks could not be fetched. Is the network there?"];

export class Checks {
  private worker: Worker | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly settings: Settings) {}

  run(job: Job): Promise<Run> {
    const run = this.queue.then(() => this.runNow(job));
    this.queue = run;
    return run;
  }

  private runNow(job: Job): Promise<Run> {
    const worker = this.worker ?? this.start();
    return new Promise((resolve) => {
      let lines: string[] = [];
      let silence = Number.NEGATIVE_INFINITY; // Loading may take as long as the network does.
      const end = (fit: boolean, ...last: unknown[]) => {
        clearInterval(watching);
        worker.onmessage = worker.onerror = null;
        if (!fit) {
          worker.terminate();
          this.worker = undefined;
        }
        resolve({ job: job.job, lines: [...lines, ...last.map((event) => JSON.stringify(event))] });
      };
      const watching = setInterval(() => {
        if (++silence > MOST_SILENT_TICKS) end(false, STUCK);
      }, WATCH_MS);
      worker.onerror = () => end(false, NOT_LOADED);
      worker.onmessage = ({ data }: MessageEvent<FromChecks>) => {
        silence = data === "paused" ? Number.NEGATIVE_INFINITY : 0;
        if (data === "begun") lines = [];
        else if (typeof data === "string") return;
        else if ("line" in data) lines.push(data.line);
        else end(data.fit);
      };
      worker.postMessage({ job } satisfies ToChecks);
    });
  }

  private start(): Worker {
    const { folder, lock } = this.settings;
    this.worker = new Worker(`${folder}checks.worker.js?${lock}`, { type: "module" });
    this.worker.postMessage({ settings: this.settings } satisfies ToChecks);
    return this.worker;
  }
}
