// Starts Pyodide in a web worker, with the engine's packages and nothing from another host.

import type { loadPyodide, PyodideInterface } from "pyodide";
import type { Settings } from "./protocol";

const QUIET = { messageCallback() {} };

/** The part of Emscripten's file system that is used here. */
export interface Files {
  readdir(path: string): string[];
  lstat(path: string): { mode: number; mtime: Date; size: number };
  isDir(mode: number): boolean;
  mkdirTree(path: string): void;
  readFile(path: string): Uint8Array;
  writeFile(path: string, bytes: Uint8Array): void;
  utime(path: string, accessed: number, modified: number): void;
  chmod(path: string, mode: number): void;
  unlink(path: string): void;
  rmdir(path: string): void;
  chdir(path: string): void;
  makedev(major: number, minor: number): number;
  registerDevice(device: number, operations: object): void;
  mkdev(path: string, device: number): void;
  streams: (object | null)[];
  close(stream: object): void;
}

export type Python = Omit<PyodideInterface, "FS"> & { FS: Files };

export async function startPython({ folder, lock }: Settings): Promise<Python> {
  const module: { loadPyodide: typeof loadPyodide } = await import(`${folder}pyodide.mjs`);
  const python = await module.loadPyodide({
    indexURL: folder,
    lockFileURL: folder + lock,
    packages: ["agent-drills"],
    env: { PYTHONHASHSEED: "0" },
    jsglobals: {},
    stdout() {},
  });
  return python as unknown as Python;
}

export async function fetchModule(python: Python, name: string): Promise<void> {
  const loaded = await python.loadPackagesFromImports(`import ${name}`, QUIET);
  if (!loaded.length) throw new Error(`The package with ${name} could not be fetched.`);
  python.runPython("import importlib; importlib.invalidate_caches()");
}

export function namesIn(files: Files, folder: string): string[] {
  return files.readdir(folder).filter((name) => name !== "." && name !== "..");
}
