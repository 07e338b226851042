// Keeps the engine's copy of the files in step with JupyterLite's, which are the learner's own.

import { PathExt } from "@jupyterlab/coreutils";
import type { Contents } from "@jupyterlab/services";
import type { FileChange } from "./protocol";

export class Mirror {
  /** When each file was last changed, as the engine has it. */
  private known = new Map<string, string>();
  private stale = true;

  constructor(
    private readonly contents: Contents.IManager,
    name: string,
  ) {
    const otherTabs = new BroadcastChannel(name);
    otherTabs.onmessage = () => {
      this.stale = true;
    };
    contents.fileChanged.connect(() => {
      this.stale = true;
      otherTabs.postMessage("changed");
    });
  }

  /** Since the last call. */
  async changes(): Promise<FileChange[]> {
    if (!this.stale) return [];
    this.stale = false;
    const now = new Map((await this.filesIn("")).map((file) => [file.path, file.last_modified]));
    const gone = [...this.known.keys()].filter((path) => !now.has(path));
    const changed = [...now.keys()].filter((path) => now.get(path) !== this.known.get(path));
    const files = await Promise.all(changed.map((path) => this.read(path)));
    this.known = now;
    return [...gone.map((path) => ({ path })), ...files];
  }

  /** What the engine wrote. A file that somebody has saved meanwhile stays as it is. */
  async save(written: FileChange[]): Promise<void> {
    for (const { path, bytes } of written) {
      const present = await this.contents.get(path, { content: false }).catch(() => undefined);
      const known = this.known.get(path);
      this.known.set(path, ""); // Whatever happens, the engine gets the stored file next.
      this.stale = true;
      if (present && present.last_modified !== known) continue;
      if (bytes) {
        await this.makeFolder(PathExt.dirname(path));
        await this.contents.save(path, modelOf(path, bytes));
      } else if (present) await this.contents.delete(path);
    }
  }

  private async filesIn(folder: string): Promise<Contents.IModel[]> {
    const inside: Contents.IModel[] = (await this.contents.get(folder, { content: true })).content;
    const lists = inside.map((one) => (one.type === "directory" ? this.filesIn(one.path) : [one]));
    return (await Promise.all(lists)).flat();
  }

  private async read(path: string): Promise<FileChange> {
    const { format, content, last_modified } = await this.contents.get(path, { content: true });
    const text = format === "json" ? `${JSON.stringify(content, null, 1)}\n` : content;
    const bytes =
      format === "base64"
        ? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))
        : new TextEncoder().encode(text);
    return { path, bytes, modified: Date.parse(last_modified) };
  }

  private async makeFolder(path: string): Promise<void> {
    if (!path || (await this.contents.get(path, { content: false }).catch(() => false))) return;
    await this.makeFolder(PathExt.dirname(path));
    await this.contents.save(path, { type: "directory", format: "json" });
  }
}

function modelOf(path: string, bytes: Uint8Array): Partial<Contents.IModel> {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    if (!path.endsWith(".ipynb")) return { type: "file", format: "text", content: text };
    return { type: "notebook", format: "json", content: JSON.parse(text) };
  } catch {
    const letters = Array.from(bytes, (byte) => String.fromCharCode(byte));
    return { type: "file", format: "base64", content: btoa(letters.join("")) };
  }
}
