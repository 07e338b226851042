// The web worker that runs answers. All of Python's state is in one block of memory, so a copy of
// that block does what a fork does: each job begins from it, and may be left at any point.

import type { FromChecks, Job, Settings, ToChecks } from "./protocol";
import { fetchModule, namesIn, type Python, startPython } from "./python";

const SCRATCH = "/tmp/scratch";
const TICK_MS = 50;
const SIGTERM = 15;
const MOST_MEMORY = 600 * 2 ** 20;
const TOO_DEEP = "The code nests more deeply than a browser allows.";

/** The part of Emscripten's module that is used here. */
interface Wasm {
  HEAPU8: Uint8Array;
  stackSave(): number;
  stackRestore(pointer: number): void;
  stringToNewUTF8(text: string): number;
  _PyRun_SimpleString(code: number): number;
}

/** Thrown through Python, which cannot catch it. */
class Left {
  constructor(readonly toFetch?: string) {}
}

const post = (message: FromChecks) => postMessage(message);

class Checks {
  private readonly wasm: Wasm;
  private readonly runJob: number;
  private readonly stack: number;
  private readonly prepared = new Set<string>();
  private memory = new Uint8Array();
  private openFiles = 0;
  /** The libraries that the last job imported. The next will find them loaded. */
  private imported = "";
  private nextTick = Number.POSITIVE_INFINITY;

  constructor(
    private readonly python: Python,
    settings: Settings,
  ) {
    this.wasm = (python as unknown as { _module: Wasm })._module;
    const device = python.FS.makedev(99, 0);
    python.FS.registerDevice(device, { write: this.onWrite.bind(this) });
    python.FS.mkdev("/dev/events", device);
    python.FS.mkdirTree(SCRATCH);
    python.runPython(`
      from agent_drills.grading.running.browser import worker
      from agent_drills.site.runtime import place_given_files
      place_given_files()
      worker.start(${JSON.stringify(settings.modules.join(" "))})`);
    this.runJob = this.wasm.stringToNewUTF8("worker.run_job()");
    this.stack = this.wasm.stackSave();
    // Python looks at this often, for a signal. It gets one at each tick, and checks its limits.
    const signals = Object.defineProperty({}, 0, { get: () => this.tick(), set() {} });
    python.setInterruptBuffer(signals as Uint8Array);
  }

  async run({ job, checks }: Job): Promise<void> {
    if (!this.prepared.has(checks)) await this.prepare(checks);
    let ending = this.attempt(job);
    while (ending instanceof Left && ending.toFetch) {
      post("paused");
      this.restore();
      await fetchModule(this.python, ending.toFetch);
      this.imported = ending.toFetch;
      await this.prepare(checks);
      ending = this.attempt(job);
    }
    if (!(ending instanceof Left)) post({ line: JSON.stringify(["ending", ...crash(ending)]) });
    post({ ended: true, fit: true });
    this.restore();
    if (this.imported) await this.prepare(checks);
  }

  private async prepare(checks: string): Promise<void> {
    const code = `worker.prepare(${JSON.stringify(checks)}, ${JSON.stringify(this.imported)})`;
    for (let lacking = this.python.runPython(code); lacking; ) {
      await fetchModule(this.python, lacking);
      lacking = this.python.runPython(code);
    }
    this.imported = "";
    this.prepared.add(checks);
    this.memory = this.wasm.HEAPU8.slice();
    this.openFiles = this.python.FS.streams.findLastIndex(Boolean) + 1;
  }

  /** Gives what ended it. Pyodide's own calls would take that for a fatal error. */
  private attempt(job: string): unknown {
    const { wasm, python } = this;
    const pickled = Uint8Array.from(atob(job), (letter) => letter.charCodeAt(0));
    python.FS.writeFile("/tmp/job", pickled);
    post("begun");
    this.nextTick = performance.now() + TICK_MS;
    try {
      return wasm._PyRun_SimpleString(this.runJob);
    } catch (ending) {
      return ending;
    } finally {
      this.nextTick = Number.POSITIVE_INFINITY;
    }
  }

  private restore(): void {
    const { wasm, python } = this;
    wasm.HEAPU8.set(this.memory);
    wasm.stackRestore(this.stack);
    for (const stream of python.FS.streams.slice(this.openFiles))
      if (stream) python.FS.close(stream);
    python.FS.chdir("/tmp");
    this.empty(SCRATCH);
  }

  private empty(folder: string): void {
    const { FS } = this.python;
    FS.chmod(folder, 0o700);
    for (const path of namesIn(FS, folder).map((name) => `${folder}/${name}`)) {
      if (FS.isDir(FS.lstat(path).mode)) {
        this.empty(path);
        FS.rmdir(path);
      } else FS.unlink(path);
    }
  }

  private tick(): number {
    if (performance.now() < this.nextTick) return 0;
    this.nextTick = performance.now() + TICK_MS;
    post("beat");
    return SIGTERM;
  }

  private onWrite(_stream: object, heap: Int8Array, start: number, length: number): number {
    const line = new TextDecoder().decode(heap.subarray(start, start + length));
    const [kind, value] = JSON.parse(line);
    if (kind === "fetch") throw new Left(value);
    if (kind === "imported") this.imported = value;
    else post({ line });
    if (kind === "ending") throw new Left();
    return length;
  }
}

/** Chromium and Safari throw a RangeError, and Firefox an InternalError. */
function isOverflow(error: unknown): boolean {
  return error instanceof Error && ["RangeError", "InternalError"].includes(error.name);
}

function crash(error: unknown): [string, string] {
  if (isOverflow(error)) return ["not_here", TOO_DEEP];
  const exited = (error as Error).name === "ExitStatus";
  return ["crashed", exited ? "The code ended Python itself." : "The code crashed Python."];
}

/** Beyond it Python raises MemoryError, where the browser would end the whole tab. */
function limitMemory(): void {
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages: number) {
    if (this.buffer.byteLength + pages * 2 ** 16 > MOST_MEMORY) throw new RangeError();
    return grow.call(this, pages);
  };
}

let checks: Promise<Checks>;
let queue: Promise<unknown> = Promise.resolve();

addEventListener("message", ({ data }: MessageEvent<ToChecks>) => {
  if ("settings" in data) {
    limitMemory();
    checks = startPython(data.settings).then((python) => new Checks(python, data.settings));
    return;
  }
  queue = queue
    .then(async () => (await checks).run(data.job))
    .catch((error) => {
      const cause = `Python could not be started for the checks: ${error.message}`;
      post({ line: JSON.stringify(["machine", cause]) });
      post({ ended: true, fit: false });
    });
});
