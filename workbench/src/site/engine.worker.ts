// The web worker with the panel and the grader. It works on a copy of the learner's files.

import { expose } from "comlink";
import type { Answer, FileChange, Question, Settings } from "./protocol";
import { fetchModule, namesIn, type Python, startPython } from "./python";

const ROOT = "/workspace";
const ZIP = "/tmp/transfer.zip";

let python: Python;
let call: (question: string) => string;

/** For each file but the hidden ones, something that changes whenever it does. */
function stamps(folder = "", found = new Map<string, string>()): Map<string, string> {
  for (const name of namesIn(python.FS, `${ROOT}/${folder}`)) {
    if (name.startsWith(".") || name === "__pycache__") continue;
    const { mode, mtime, size } = python.FS.lstat(`${ROOT}/${folder}${name}`);
    if (python.FS.isDir(mode)) stamps(`${folder}${name}/`, found);
    else found.set(folder + name, `${mtime.getTime()} ${size}`);
  }
  return found;
}

function takeIn({ path, bytes, modified = 0 }: FileChange): void {
  const file = `${ROOT}/${path}`;
  if (!bytes) {
    if (stamps().has(path)) python.FS.unlink(file);
    return;
  }
  python.FS.mkdirTree(file.slice(0, file.lastIndexOf("/")));
  python.FS.writeFile(file, bytes);
  python.FS.utime(file, modified, modified);
}

const engine = {
  async start(settings: Settings): Promise<void> {
    python = await startPython(settings);
    const { Engine } = python.pyimport("agent_drills.site.runtime.engine");
    call = Engine(settings.modules.join(" ")).call;
  },

  /** Also gives the files that it wrote. */
  async ask(question: Question, changes: FileChange[]): Promise<[Answer, FileChange[]]> {
    changes.forEach(takeIn);
    const before = stamps();
    let answer: Answer = JSON.parse(call(JSON.stringify(question)));
    while (answer.fetch) {
      await fetchModule(python, answer.fetch);
      answer = JSON.parse(call(JSON.stringify({ ...question, rows: null })));
    }
    const after = stamps();
    const written = [...new Set([...before.keys(), ...after.keys()])]
      .filter((path) => before.get(path) !== after.get(path))
      .map((path) => ({ path, bytes: after.has(path) ? read(`${ROOT}/${path}`) : undefined }));
    return [answer, written];
  },

  readZip: () => read(ZIP),
  writeZip: (bytes: Uint8Array) => python.FS.writeFile(ZIP, bytes),
};

function read(path: string): Uint8Array {
  return python.FS.readFile(path);
}

export type Engine = typeof engine;
expose(engine);
