// The panel as an anywidget, served by the kernel, for front ends without the workbench.

import { sendWithPage } from "../panel/document";
import { button, element } from "../panel/dom";
import type { Reply, Request, View } from "../panel/messages";
import { Panel } from "../panel/panel";
import { Stack } from "../panel/sections";
import { ask, type Widget, whenKernelGoes } from "./kernel";

type PanelWidget = Widget<{ view: View }>;

const RUN_AGAIN = "run the notebook's first code cell again. The timer has kept your time.";

function render({ model, el }: PanelWidget, kernelGone: Promise<void>): () => void {
  const comparison = element("div");
  const close = button("Close", () => comparison.replaceChildren());
  const document = model.widget_manager?.context;
  const send = async (request: Request) => {
    const reply = await ask<Reply>(model, request, {});
    if (!reply) throw new Error("The kernel could not answer. JupyterLab's log console says why.");
    return reply;
  };
  const panel = new Panel(
    {
      send: (request) =>
        document?.model?.sharedModel ? sendWithPage(document, request, send) : send(request),
      handle(reply) {
        if (reply.edit) comparison.replaceChildren();
        if (!reply.comparison) return;
        comparison.innerHTML = reply.comparison;
        comparison.prepend(element("div", { className: "drills-buttons" }, close));
      },
      waiting: `Waiting for the kernel. If it has been restarted, ${RUN_AGAIN}`,
    },
    new Stack(),
  );
  panel.node.classList.add("drills-widget");
  panel.node.append(comparison);
  el.append(panel.node);

  const sayGone = () => {
    const note = element("p", { className: "drills-warning" }, `The kernel has gone: ${RUN_AGAIN}`);
    el.replaceChildren(element("div", { className: "drills" }, note));
  };
  void kernelGone.then(sayGone);
  const draw = () => panel.show(model.get("view"));
  // A command in a terminal may have opened a hint meanwhile.
  const refresh = () => void panel.request({ action: "view" });
  model.on("change:view", draw);
  window.addEventListener("focus", refresh);
  draw();
  return () => {
    window.removeEventListener("focus", refresh);
    panel.dispose();
  };
}

export default () => {
  let kernelGone: Promise<void>;
  return {
    initialize({ model }: PanelWidget) {
      kernelGone = new Promise((resolve) => whenKernelGoes(model, resolve));
    },
    render: (widget: PanelWidget) => render(widget, kernelGone),
  };
};
