// Generated from agent_drills/panel/messages.py by make workbench. Do not edit.

/**
 * A request may leave out a field that has a default. A reply has every field.
 */
export interface Exchange {
  request: Request;
  reply: Reply;
}
export interface Request {
  action: string;
  round?: string;
  page?: Page | null;
  present?: boolean;
  cell?: string;
  section?: string;
  value?: string;
}
/**
 * A notebook as it is in the browser, saved or not.
 */
export interface Page {
  cells: PageCell[];
  metadata?: {
    [k: string]: unknown;
  };
  file?: FileVersion | null;
}
export interface PageCell {
  id: string;
  cell_type: string;
  source: string;
  metadata?: {
    [k: string]: unknown;
  };
}
/**
 * What a file held when a page last loaded or saved it, in the Jupyter server's terms.
 */
export interface FileVersion {
  hash: string;
  algorithm: string;
}
/**
 * The view after a request, and whatever else came of it.
 */
export interface Reply {
  view: View | null;
  message: string | null;
  /**
   * The section that has a new verdict.
   */
  checked: string | null;
  /**
   * Code to read beside one's own. It is no part of the view, which a widget may save.
   */
  comparison: string | null;
  edit: Edit | null;
  scratch: Scratch | null;
  /**
   * A new notebook, relative to this one's folder.
   */
  open: string | null;
}
export interface View {
  title: string;
  sections: Section[];
  timer: Timer | null;
  notes: string[];
  /**
   * Its sections are an exercise's questions, and the active cell chooses among them.
   */
  questions: boolean;
  /**
   * The folder whose home page it belongs to, relative to the notebook's.
   */
  home: string | null;
  /**
   * For an exercise in plain files: their folder, within the server's root.
   */
  folder: string | null;
}
export interface Section {
  name: string;
  title: string;
  html: string;
  /**
   * Check applies while this is shown.
   */
  checkable: boolean;
  /**
   * The ids of the cells that belong to it, with the one to go to first.
   */
  cells: string[];
  /**
   * A notebook's widget leaves out what its cells already show.
   */
  in_widget: boolean;
  verdict: Shown | null;
  /**
   * On a wide page, it is in the second column.
   */
  aside: boolean;
}
/**
 * The round's last verdict, for the top of a section.
 */
export interface Shown {
  html: string;
  summary: string;
  /**
   * The page's answer is no longer the one that was checked.
   */
  outdated: boolean;
}
export interface Timer {
  round: string;
  /**
   * When the view was made. The page counts on from there, while it is `running`.
   */
  seconds: number;
  running: boolean;
  par: number;
  limit: number;
  state: "open" | "passed" | "ended";
  resettable: boolean;
  /**
   * In place of the page's own words for the clock's phase.
   */
  label: string;
}
/**
 * How a notebook is to change, in a file or in an open tab. Cells are counted from 0.
 */
export interface Edit {
  /**
   * The answer cell, unless it has gone.
   */
  rewritten: Rewrite[];
  added: {
    [k: string]: unknown;
  }[];
  add_at: number;
  removed: number[];
  /**
   * The cells whose outputs were about the old answer.
   */
  cleared: number[];
}
export interface Rewrite {
  index: number;
  source: string;
  metadata: {
    [k: string]: unknown;
  };
}
/**
 * A new cell for an open notebook.
 */
export interface Scratch {
  source: string;
  tags: string[];
  /**
   * The ids of the cells to run first. It goes below the last of them.
   */
  needs: string[];
  run: boolean;
}
