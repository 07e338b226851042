// A click on a link in the HTML that Python sends.

export interface Targets {
  file(name: string): void;
  section(name: string): void;
  line?(cell: string, line: number): void;
}

export function followLinks(node: HTMLElement, goTo: Targets): void {
  node.addEventListener("click", (event) => {
    const link = (event.target as Element).closest<HTMLElement>("a[href], [data-cell]");
    if (!link) return;
    event.preventDefault();
    const { open, cell, line } = link.dataset;
    if (open?.startsWith("#")) goTo.section(open.slice(1));
    else if (open) goTo.file(open);
    else if (cell) goTo.line?.(cell, Number(line));
    else if (link instanceof HTMLAnchorElement) window.open(link.href, "_blank", "noopener");
  });
}
