// The panel's sections: behind tabs in the workbench, as cards on the home page, and one below the
// other in a widget.

import { element, fill, write } from "./dom";
import type { Section } from "./messages";

export interface Sections {
  readonly nodes: Node[];
  show(sections: Section[]): void;
}

interface Tab {
  tab: HTMLButtonElement;
  pane: HTMLElement;
  outcome: HTMLElement;
  body: HTMLElement;
}

let tabCount = 0;

export class Tabs implements Sections {
  selected: Section | undefined;

  private sections: Section[] = [];
  private readonly tabs = new Map<string, Tab>();
  private readonly list = element("div", { className: "drills-tabs", role: "tablist" });
  private readonly panes = element("div");
  /** A pane can be scrolled only while it is shown. */
  private readonly toScroll = new Set<HTMLElement>();
  readonly nodes = [this.list, this.panes];

  constructor(private readonly onSelect: (section: Section, byHand: boolean) => void) {
    this.panes.style.display = "contents";
    this.list.addEventListener("keydown", (event) => this.onKey(event));
  }

  show(sections: Section[]): void {
    this.sections = sections;
    for (const [name, { tab, pane }] of this.tabs) {
      if (sections.some((section) => section.name === name)) continue;
      tab.remove();
      pane.remove();
      this.tabs.delete(name);
    }
    for (const section of sections) {
      const { tab, outcome, body } = this.tabs.get(section.name) ?? this.add(section.name);
      write(tab, section.title);
      fill(outcome, section.verdict?.html ?? "");
      outcome.toggleAttribute("data-outdated", Boolean(section.verdict?.outdated));
      fill(body, section.html);
    }
    this.list.hidden = sections.length < 2;
    this.select(this.selected?.name ?? "");
  }

  select(name: string, byHand = false): void {
    this.selected = this.sections.find((section) => section.name === name) ?? this.sections[0];
    for (const [other, { tab, pane }] of this.tabs) {
      const chosen = other === this.selected?.name;
      tab.ariaSelected = String(chosen);
      tab.tabIndex = chosen ? 0 : -1;
      pane.hidden = !chosen;
      if (chosen && this.toScroll.delete(pane)) pane.scrollTo(0, 0);
    }
    if (this.selected) this.onSelect(this.selected, byHand);
  }

  scrollToTheTops(): void {
    for (const { pane } of this.tabs.values()) this.toScroll.add(pane);
    this.select(this.selected?.name ?? "");
  }

  /** Goes to the top of a section, where its verdict is. */
  showVerdict(name: string): void {
    const pane = this.tabs.get(name)?.pane;
    const hadFocus = this.panes.contains(document.activeElement);
    this.select(name);
    pane?.scrollTo(0, 0);
    if (hadFocus) pane?.focus();
  }

  focus(): void {
    const found = this.tabs.get(this.selected?.name ?? "");
    (this.list.hidden ? found?.pane : found?.tab)?.focus();
  }

  private add(name: string): Tab {
    const id = `drills-tab-${++tabCount}`;
    const onclick = () => this.select(name, true);
    const tab = element("button", { type: "button", role: "tab", id, onclick });
    const outcome = element("div", { className: "drills-outcome" });
    const body = element("div");
    const properties = { className: "drills-section", role: "tabpanel", tabIndex: 0 };
    const pane = element("div", { ...properties, id: `${id}-pane` }, outcome, body);
    tab.setAttribute("aria-controls", pane.id);
    pane.setAttribute("aria-labelledby", id);
    this.list.append(tab);
    this.panes.append(pane);
    const added = { tab, pane, outcome, body };
    this.tabs.set(name, added);
    return added;
  }

  private onKey(event: KeyboardEvent): void {
    const at = this.sections.findIndex((section) => section.name === this.selected?.name);
    const steps: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: (at + 1) % this.sections.length,
      Home: 0,
      End: -1,
    };
    const index = steps[event.key];
    if (index === undefined) return;
    event.preventDefault();
    this.select(this.sections.at(index)?.name ?? "", true);
    this.focus();
  }
}

export class Cards implements Sections {
  private readonly main = element("div");
  private readonly aside = element("div");
  private readonly cards = new Map<string, { card: HTMLElement; body: HTMLElement }>();
  readonly nodes = [element("div", { className: "drills-cards" }, this.main, this.aside)];

  show(sections: Section[]): void {
    for (const [name, { card }] of this.cards) {
      card.hidden = !sections.some((section) => section.name === name);
    }
    for (const [order, section] of sections.entries()) {
      const { card, body } = this.cards.get(section.name) ?? this.add(section);
      card.style.order = String(order);
      fill(body, section.html);
    }
  }

  goTo(name: string): void {
    const card = this.cards.get(name)?.card;
    card?.scrollIntoView({ block: "start" });
    card?.focus();
  }

  private add({ name, title, aside }: Section) {
    const body = element("div");
    const properties = { className: "drills-card", ariaLabel: title, tabIndex: -1 };
    const card = element("section", properties, element("h2", {}, title), body);
    (aside ? this.aside : this.main).append(card);
    this.cards.set(name, { card, body });
    return { card, body };
  }
}

/** The first section is open, and the others are folded under their titles. */
export class Stack implements Sections {
  private readonly node = element("div");
  private readonly bodies = new Map<string, HTMLElement>();
  readonly nodes = [this.node];

  show(sections: Section[]): void {
    for (const { name, title, html } of sections) {
      fill(this.bodies.get(name) ?? this.add(name, title), html);
    }
  }

  private add(name: string, title: string): HTMLElement {
    const body = element("div", { tabIndex: -1 });
    const summary = element("summary", {}, title);
    const folded = this.bodies.size > 0;
    this.node.append(
      folded ? element("details", { className: "drills-fold" }, summary, body) : body,
    );
    this.bodies.set(name, body);
    return body;
  }
}
