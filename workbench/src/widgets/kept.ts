// Text that outlives its widget, so that it is still there when the cell has been run again.

export function keptText(name: string): { get(): string; set(text: string): void } {
  const key = `agent-drills:${name}`;
  return {
    get: () => withStorage((storage) => storage.getItem(key)) ?? "",
    set: (text) => withStorage((storage) => storage.setItem(key, text)),
  };
}

function withStorage<Value>(use: (storage: Storage) => Value): Value | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined; // A sandboxed page has no storage. The text then stays only in its box.
  }
}
