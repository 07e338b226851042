// Answers the workbench's requests within the page, where there is no Jupyter server.

import type { Contents } from "@jupyterlab/services";
import { type Remote, wrap } from "comlink";
import type { Host } from "../lab/server";
import { element } from "../panel/dom";
import type { Reply, Request } from "../panel/messages";
import { Checks } from "./checks";
import type { Engine } from "./engine.worker";
import { Journal } from "./journal";
import { Mirror } from "./mirror";
import type { Answer, Row, Run, Settings, Task } from "./protocol";

// A Check is asked for twice. Between the two, only these may happen, which begin no new round.
const BESIDE_A_CHECK = new Set(["view", "typed", "start", "pause"]);
const NOT_KEPT =
  "This browser is not keeping your progress. Export your work, and free some space.";

export class Site implements Host {
  readonly engine: Remote<Engine>;
  /** Rejects if Python cannot be started. */
  readonly opened: Promise<{ css: string; handout: boolean }>;

  private readonly checks: Checks;
  private readonly mirror: Mirror;
  private readonly journal: Journal;
  private turn: Promise<unknown>;
  private slowRequest: Promise<unknown> = Promise.resolve();
  private unkept: Row[] = [];
  private style: HTMLElement | undefined;

  constructor(settings: Settings, contents: Contents.IManager) {
    const name = `agent-drills ${new URL("..", settings.folder).pathname}`;
    const url = `${settings.folder}engine.worker.js?${settings.lock}`;
    const worker = new Worker(url, { type: "module" });
    this.engine = wrap<Engine>(worker);
    this.checks = new Checks(settings);
    this.mirror = new Mirror(contents, name);
    this.journal = new Journal(name);
    const started = new Promise((resolve, reject) => {
      worker.onerror = () => reject(new Error(`${url} could not be fetched.`));
      this.engine.start(settings).then(resolve, reject);
    });
    this.turn = started.catch(() => {});
    this.opened = started.then(() => this.do(["open"]));
  }

  send(path: string, request: Request): Promise<Reply> {
    if (BESIDE_A_CHECK.has(request.action)) return this.serve(path, request);
    const reply = this.slowRequest.then(() => this.serve(path, request));
    this.slowRequest = reply.catch(() => {});
    return reply;
  }

  async loadStyle(): Promise<void> {
    const { css } = await this.opened;
    this.style ??= document.head.appendChild(element("style", {}, css));
  }

  /** Asks again for as long as the engine needs jobs run. */
  async do<Result>(task: Task): Promise<Result> {
    const runs: Run[] = [];
    for (;;) {
      const asking = this.turn.then(() => this.ask(task, runs));
      this.turn = asking.catch(() => {});
      const { result, jobs, fault } = await asking;
      if (fault) throw new Error(fault);
      if (!jobs) return result as Result;
      runs.push(...(await Promise.all(jobs.map((job) => this.checks.run(job)))));
    }
  }

  private async serve(path: string, request: Request): Promise<Reply> {
    await this.opened;
    const reply = await this.do<Reply>(["serve", path, request]);
    if (request.action === "open") this.do(["warm up", path]).catch(() => {}); // Check will say.
    // Or the browser may clear its storage when space runs short. Only https has this.
    if (reply.checked) void navigator.storage?.persist();
    if (!this.unkept.length) return reply;
    reply.view?.notes.push(NOT_KEPT);
    return { ...reply, edit: null }; // No answer is replaced that was not kept.
  }

  private async ask(task: Task, runs: Run[]): Promise<Answer> {
    const [changes, rows] = await Promise.all([
      this.mirror.changes(),
      this.keepRows().then((kept) => (kept ? this.journal.newRows().catch(() => null) : null)),
    ]);
    const [answer, written] = await this.engine.ask({ task, runs, rows }, changes);
    this.unkept = answer.rows;
    if (await this.keepRows()) await this.mirror.save(written);
    return answer;
  }

  private async keepRows(): Promise<boolean> {
    try {
      await this.journal.add(this.unkept);
      this.unkept = [];
      return true;
    } catch {
      return false;
    }
  }
}
