// What ties a bench to a folder of plain files, any of which may be open in an editor.

import type { Cell } from "@jupyterlab/cells";
import { PathExt } from "@jupyterlab/coreutils";
import { Connection } from "../panel/connection";
import type { Reply, Request } from "../panel/messages";
import { Bench, type Surroundings } from "./bench";
import type { OpenFile, OpenFiles } from "./files";

type Editor = { revealed: Promise<void>; content?: { editor?: Cell["editor"] } };

const WITHOUT_THE_CODE = new Set(["view", "open", "typed", "start", "pause"]);

export class FolderBench extends Bench {
  private readonly watched = new WeakSet<OpenFile>();

  constructor(
    protected readonly folder: string,
    files: OpenFiles,
    around: Surroundings,
  ) {
    // Python reads what is saved, and a button may change it.
    async function send(request: Request): Promise<Reply> {
      if (WITHOUT_THE_CODE.has(request.action)) return around.server.send(folder, request);
      await files.save(folder);
      const reply = await around.server.send(folder, request);
      if (request.action !== "check") await files.catchUp(folder);
      return reply;
    }
    super(new Connection(send, undefined), around);
  }

  /** Typing in it runs the clock. */
  watch(file: OpenFile): void {
    if (this.watched.has(file)) return;
    this.watched.add(file);
    file.model.contentChanged.connect(() => {
      // Reading a file again changes it too, but by then it is no longer marked as changed.
      setTimeout(() => file.model.dirty && this.connection.typed(""));
    });
  }

  protected async goToLine(name: string, line: number): Promise<void> {
    const opened = (await this.around.open(PathExt.join(this.folder, name))) as Editor | undefined;
    await opened?.revealed;
    const editor = opened?.content?.editor;
    const start = { line: Math.min(line, editor?.lineCount ?? 1) - 1, column: 0 };
    editor?.focus();
    editor?.setCursorPosition(start);
    editor?.revealPosition(start);
  }
}
