// The documents that are open, and keeping them in step with what is stored.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { IDocumentManager } from "@jupyterlab/docmanager";
import type { Widget } from "@lumino/widgets";

export type OpenFile = NonNullable<ReturnType<IDocumentManager["contextForWidget"]>>;

export class OpenFiles {
  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly documents: IDocumentManager,
  ) {}

  in(folder = ""): OpenFile[] {
    const all = [...this.app.shell.widgets("main")].flatMap((widget) => this.of(widget) ?? []);
    return all.filter(({ localPath }) => !folder || localPath.startsWith(`${folder}/`));
  }

  of(widget: Widget | null): OpenFile | undefined {
    return widget ? this.documents.contextForWidget(widget) : undefined;
  }

  async save(folder = ""): Promise<void> {
    for (const file of this.in(folder)) if (file.model.dirty) await file.save();
  }

  /** A file that was saved elsewhere is read again, unless it has changes of its own here. */
  async catchUp(folder = ""): Promise<void> {
    const { contents } = this.app.serviceManager;
    for (const file of this.in(folder)) {
      const stored = await contents.get(file.path, { content: false }).catch(() => {});
      const isBehind = stored && stored.last_modified !== file.contentsModel?.last_modified;
      if (isBehind && file.isReady && !file.model.dirty) await file.revert();
    }
  }
}
