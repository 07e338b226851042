// The record of practice, in IndexedDB. Rows are only ever added, so no tab overwrites another.

import { type IDBPDatabase, openDB } from "idb";
import type { Row } from "./protocol";

const FORMAT = 1;
const ROWS = "rows";

export class Journal {
  private database: Promise<IDBPDatabase> | undefined;
  private lastKey: IDBValidKey = 0;

  /** A host may have several sites, so `name` has this one's path in it. */
  constructor(private readonly name: string) {}

  async add(rows: Row[]): Promise<void> {
    if (!rows.length) return;
    const writing = (await this.open()).transaction(ROWS, "readwrite");
    await Promise.all([...rows.map((row) => writing.store.add(row)), writing.done]);
  }

  /** Those that any tab has added since the last call. */
  async newRows(): Promise<Row[]> {
    const { store } = (await this.open()).transaction(ROWS);
    const later = IDBKeyRange.lowerBound(this.lastKey, true);
    const [rows, keys] = await Promise.all([store.getAll(later), store.getAllKeys(later)]);
    this.lastKey = keys.at(-1) ?? this.lastKey;
    return rows;
  }

  private open(): Promise<IDBPDatabase> {
    this.database ??= openDB(this.name, FORMAT, {
      upgrade: (database) => void database.createObjectStore(ROWS, { autoIncrement: true }),
    });
    return this.database;
  }
}
