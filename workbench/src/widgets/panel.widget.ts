// The panel as an anywidget, served by the kernel, for front ends without the workbench.

import { Connection } from "../panel/connection";
import { button, element } from "../panel/dom";
import type { Reply, Request, View } from "../panel/messages";
import { Panel } from "../panel/panel";
import { isPresent } from "../panel/presence";
import { Stack } from "../panel/sections";
import { ask, type Model, type Widget, whenKernelGoes } from "./kernel";

type State = { view: View };

const RUN_AGAIN = "run the notebook's first code cell again. The timer has kept your time.";
const REFRESH_MS = 15_000;

/** All the outputs that show one widget share its connection. */
function connect(model: Model<State>, ended: Promise<void>): Connection {
  const context = model.widget_manager?.context;
  const document = context?.model?.sharedModel ? context : undefined;
  const onSilence = () =>
    connection.fail(`Waiting for the kernel. If it has been restarted, ${RUN_AGAIN}`);
  const send = async (request: Request) => {
    const reply = await ask<Reply>(model, request, { onSilence });
    if (!reply) throw new Error("The kernel could not answer. JupyterLab's log console says why.");
    return reply;
  };
  const connection = new Connection(send, document);
  // The Check cell changes the view without being asked.
  const show = () => connection.show(model.get("view"));
  model.on("change:view", show);
  show();
  void connection.request({ action: "open" });

  // Other front ends keep a widget in a frame, where the learner's keys cannot be seen.
  const refresh = () => (isPresent() || !document) && void connection.refresh();
  const refreshing = setInterval(refresh, REFRESH_MS);
  window.addEventListener("focus", refresh);
  void ended.then(() => {
    clearInterval(refreshing);
    window.removeEventListener("focus", refresh);
    connection.dispose();
  });
  return connection;
}

function render(el: HTMLElement, connection: Connection, ended: Promise<void>): () => void {
  const comparison = element("div");
  const close = button("Close", () => comparison.replaceChildren());
  // An edit may clear the output that holds `el`, so its notebook is looked for before.
  let notebook: Element | null = null;
  el.addEventListener("click", () => {
    notebook = el.closest(".jp-WindowedPanel-outer");
  });
  const panel = new Panel(connection, new Stack(), (reply) => {
    if (reply.edit) {
      comparison.replaceChildren();
      showCell(notebook, reply.edit.rewritten[0]?.index ?? reply.edit.add_at);
    }
    if (!reply.comparison) return;
    comparison.innerHTML = reply.comparison;
    comparison.prepend(element("div", { className: "drills-buttons" }, close));
  });
  panel.node.classList.add("drills-widget");
  panel.node.append(comparison);
  el.append(panel.node);
  void ended.then(() => {
    const note = element("p", { className: "drills-warning" }, `The kernel has gone: ${RUN_AGAIN}`);
    el.replaceChildren(element("div", { className: "drills" }, note));
  });
  return () => panel.dispose();
}

/** When cells shrink, JupyterLab stays where it was, which may now be below the last of them. */
function showCell(notebook: Element | null, index: number): void {
  const cell = notebook?.querySelector<HTMLElement>(`[data-windowed-list-index="${index}"]`);
  if (cell?.offsetHeight) cell.scrollIntoView({ block: "start" });
  else notebook?.scrollTo(0, 0);
}

export default () => {
  let model: Model<State>;
  let ended: Promise<void>;
  let connection: Connection | undefined;
  return {
    // The model that `render` is given stops listening when that one output is cleared.
    initialize(widget: Widget<State>) {
      model = widget.model;
      ended = new Promise((resolve) => whenKernelGoes(model, resolve));
    },
    render({ el }: Widget<State>) {
      // Not before: beside the workbench the widget is made, but never shown.
      connection ??= connect(model, ended);
      return render(el, connection, ended);
    },
  };
};
