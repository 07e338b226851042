// Reads, watches and edits a notebook that is open in JupyterLab or Notebook 7.

import type { ICodeCellModel } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { Edit, Page, Scratch } from "./messages";

export type Document = NotebookPanel["context"];
type CodeCell = ICodeCellModel["sharedModel"];

export interface Watcher {
  onTyped(cell: string): void;
  /** A cell was added, deleted or moved. */
  onRearranged(): void;
  onReloaded(): void;
}

/** Jupyter forgets a file's hash when it is renamed, which changes nothing in it. */
const files = new WeakMap<Document, Page["file"]>();
// JupyterLite gives no hash at all.
const BY_TIME = "modified";

function noteFile(document: Document): void {
  const { hash, hash_algorithm: algorithm, last_modified: modified } = document.contentsModel ?? {};
  // Tabs that share one document cannot fall behind each other.
  if (document.model.collaborative) return;
  if (hash && algorithm) files.set(document, { hash, algorithm });
  else if (modified && (files.get(document)?.algorithm ?? BY_TIME) === BY_TIME) {
    files.set(document, { hash: modified, algorithm: BY_TIME });
  }
}

export function pageOf(document: Document): Page {
  const { sharedModel } = document.model;
  const cells = sharedModel.cells.map((cell) => ({
    id: cell.getId(),
    cell_type: cell.cell_type,
    source: cell.getSource(),
    metadata: cell.getMetadata(),
  }));
  const { widgets: _savedWidgets, ...metadata } = sharedModel.getMetadata();
  return { cells, metadata, file: files.get(document) };
}

export function watch(document: Document, watcher: Watcher) {
  const { model } = document;
  const read = () => new Map(model.sharedModel.cells.map((cell) => [cell, cell.getSource()]));
  let known = read();
  let ours = false;

  // Jupyter signals every change alike, also one of an output.
  function compare(): void {
    const [before, now] = [known, read()];
    known = now;
    if (ours) return;
    const kept = [...now.keys()].filter((cell) => before.has(cell));
    const typed = kept.find((cell) => before.get(cell) !== now.get(cell));
    if (typed?.cell_type === "code") watcher.onTyped(typed.getId());
    else if (!kept.length) watcher.onReloaded();
    else if (kept.length < Math.max(before.size, now.size)) watcher.onRearranged();
    else return;
    watching.changes += 1;
  }

  const watching = {
    changes: 0,
    unwatched(change: () => void): void {
      ours = true;
      try {
        change();
      } finally {
        ours = false;
        known = read();
      }
    },
    stop(): void {
      model.contentChanged.disconnect(compare);
      document.fileChanged.disconnect(onFile);
    },
  };
  const onFile = () => noteFile(document);
  onFile();
  document.fileChanged.connect(onFile);
  model.contentChanged.connect(compare);
  return watching;
}

/** Gives the cell's id. One that is there already is used again. */
export function addScratch({ source, tags, needs }: Scratch, { model }: Document): string {
  const { cells } = model.sharedModel;
  const below = cells.findIndex((cell) => cell.getId() === needs.at(-1)) + 1 || cells.length;
  const cell =
    cells.find((other) => other.getSource() === source) ??
    model.sharedModel.insertCell(below, { cell_type: "code", source, metadata: { tags } });
  return cell.getId();
}

/** The edit counts the cells of `page`, which may have moved since. */
export function apply(edit: Edit, page: Page, document: Document): void {
  const { sharedModel } = document.model;
  const indexNow = (index: number) =>
    sharedModel.cells.findIndex((cell) => cell.getId() === page.cells[index]?.id);
  const cellNow = (index: number) => sharedModel.cells[indexNow(index)] as CodeCell | undefined;
  const replaced = [...edit.rewritten.map(({ index }) => index), ...edit.removed];
  if (replaced.some((index) => cellNow(index)?.getSource() !== page.cells[index]?.source)) {
    throw new Error("You have typed in your answer meanwhile, so it stays. Press that again.");
  }
  for (const { index, source, metadata } of edit.rewritten) {
    const cell = cellNow(index);
    // The metadata names the answer's round. In one step, Undo brings back both or neither.
    cell?.transact(() => {
      cell.setSource(source);
      cell.setMetadata(metadata as CodeCell["metadata"]);
    });
  }
  for (const cell of edit.cleared.map(cellNow)) {
    cell?.setOutputs([]);
    if (cell) cell.execution_count = null;
  }
  // The other cells name no round, so Undo must not bring them into the new one. Restore can.
  const undoable = false;
  sharedModel.transact(() => {
    const before = indexNow(edit.add_at);
    const added = edit.added as Parameters<typeof sharedModel.insertCells>[1];
    sharedModel.insertCells(before < 0 ? sharedModel.cells.length : before, added);
    for (const index of edit.removed) sharedModel.deleteCell(indexNow(index));
  }, undoable);
  // So that the file begins the new round too. Jupyter itself reports a save that fails.
  document.save().catch(() => {});
}
