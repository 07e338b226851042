// The research agent's request for approval, as the kernel's template made it, and the decision.

import { find } from "../panel/dom";
import { keptText } from "./kept";
import { ask, type Widget } from "./kernel";

function render({ model, el }: Widget<{ _page: string }>): void {
  el.classList.add("drills", "drills-research");
  // JupyterLab would otherwise take Enter and letters for its own commands.
  el.dataset.lmSuppressShortcuts = "true";
  const actor = keptText("actor");

  /** Either decision is final, so each asks first. */
  function confirm(approved: boolean): void {
    find(el, ".dr-choice").hidden = true;
    find(el, ".dr-confirm").hidden = false;
    find(el, ".dr-publish").hidden = !approved;
    find(el, ".dr-refuse").hidden = approved;
    // Cancel takes the focus, so that a key pressed twice decides nothing.
    find(el, ".dr-cancel").focus();
    find(el, ".dr-cancel").onclick = () => {
      find(el, ".dr-choice").hidden = false;
      find(el, ".dr-confirm").hidden = true;
      find(el, approved ? ".dr-approve" : ".dr-deny").focus();
    };
  }

  async function decide(event: MouseEvent, approved: boolean): Promise<void> {
    if (event.detail > 1) return; // The second click of a double click on the button before.
    const fields = find<HTMLFieldSetElement>(el, "fieldset");
    const [silence, status] = [find(el, ".dr-silence"), find(el, "[role=status]")];
    const showWorking = (working: boolean) => {
      silence.hidden = fields.disabled = working;
      status.textContent = working ? "Working…" : "";
    };
    const request = { approved, actor: find<HTMLInputElement>(el, "input").value };
    showWorking(true);
    await ask(model, request, {
      onHeard: () => showWorking(true),
      onSilence: () => showWorking(false),
    });
    show();
    find(el, ".dr-outcome").focus();
  }

  function show(): void {
    el.innerHTML = model.get("_page");
    if (!el.querySelector("fieldset")) return;
    const name = find<HTMLInputElement>(el, "input");
    name.value = actor.get() || name.value;
    name.oninput = () => actor.set(name.value);
    find(el, ".dr-approve").onclick = () => confirm(true);
    find(el, ".dr-deny").onclick = () => confirm(false);
    find(el, ".dr-publish").onclick = (event) => void decide(event, true);
    find(el, ".dr-refuse").onclick = (event) => void decide(event, false);
  }

  model.on("change:_page", () => {
    const focused = el.contains(document.activeElement);
    show();
    if (focused) find(el, ".dr-outcome").focus();
  });
  show();
}

export default { render };
