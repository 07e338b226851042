// Small tools for building and changing the page.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  const { role, ...rest } = properties;
  if (role) node.setAttribute("role", role);
  node.append(...children);
  return Object.assign(node, rest);
}

export function button(
  text: string,
  onclick: (event: MouseEvent) => void,
  className = "",
): HTMLButtonElement {
  const properties = { type: "button" as const, className: `drills-button ${className}`, onclick };
  return element("button", properties, text);
}

/** For a part that a template always has. */
export function find<Part extends HTMLElement = HTMLElement>(
  node: Element,
  selector: string,
): Part {
  const part = node.querySelector<Part>(selector);
  if (!part) throw new Error(`The page has no ${selector}.`);
  return part;
}

/** Writes only what has changed, or a screen reader would announce it again. */
export function write(node: HTMLElement, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** A notice may quote a user: nothing in it is markup but a pair of backticks. */
export function withCode(text: string): (Node | string)[] {
  return text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? element("code", {}, part) : part));
}

const written = new WeakMap<HTMLElement, string>();

/** Puts in HTML from the server, and keeps the focus and the folds that were opened by hand. */
export function fill(node: HTMLElement, html: string): void {
  if (written.get(node) === html) return;
  written.set(node, html);
  const all = (selector: string) => [...node.querySelectorAll<HTMLElement>(selector)];
  const keyOf = ({ dataset }: HTMLElement) => dataset.key ?? `${dataset.action} ${dataset.value}`;
  const focused = all(":focus").map(keyOf);
  const unfolded = all("details[data-key][open]").map(keyOf);
  node.innerHTML = html;
  for (const fold of all("details[data-key]")) {
    if (unfolded.includes(keyOf(fold))) fold.setAttribute("open", "");
  }
  if (focused.length) {
    const same = all("[data-action]").find((control) => focused.includes(keyOf(control)));
    (same ?? node.closest<HTMLElement>("[tabindex]"))?.focus({ preventScroll: true });
  }
}
