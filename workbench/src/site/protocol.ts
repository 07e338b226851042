// What the page and its two web workers say to each other.

import type { Request } from "../panel/messages";

export interface Settings {
  /** The URL of the folder with Pyodide, the packages and the workers. */
  folder: string;
  lock: string;
  /** All that the packages in the lock file can import. */
  modules: string[];
}

/** One event of the record, as `practice/store.py` keeps it. */
export type Row = unknown[];

/** A pickled `Job`, as base 64. */
export interface Job {
  job: string;
  /** The path of its file of checks. */
  checks: string;
}

export interface Run {
  job: string;
  /** Its events, as JSON. */
  lines: string[];
}

export type Task =
  ["open" | "export" | "hand in" | "import"] | ["warm up", string] | ["serve", string, Request];

/** With no `bytes`, it has been deleted. */
export interface FileChange {
  path: string;
  bytes?: Uint8Array;
  /** In milliseconds since the epoch. */
  modified?: number;
}

export interface Question {
  task: Task;
  runs: Run[];
  /** Those that the engine has not had from us. None while its own could not be kept. */
  rows: Row[] | null;
}

export interface Answer {
  result?: unknown;
  /** To be run before the question is asked again. */
  jobs?: Job[];
  fetch?: string;
  fault?: string;
  rows: Row[];
}

export type ToChecks = { settings: Settings } | { job: Job };

/** A worker that runs a job sends a `beat` several times a second, unless it is stuck in C.
 * It says `paused` before it fetches a package, and then begins again. */
export type FromChecks =
  "begun" | "beat" | "paused" | { line: string } | { ended: true; fit: boolean };
