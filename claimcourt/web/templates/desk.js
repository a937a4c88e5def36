"use strict";

const POLL_MS = 1500;
const PATIENCE_MS = 30000;

// A letter chooses a ruling or follows a link, and the cursor goes to what must be filled in next.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea, select, input:not([type=radio])")) return;
  const target = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  target.click();
  if (target.form) (target.form.elements[target.value] ?? target.form.elements.reason).focus();
});

for (const select of document.querySelectorAll(".choice select")) {
  select.addEventListener("change", () => select.closest(".choice").querySelector("input").click());
}

for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  const idle = button.textContent;
  form.addEventListener("submit", () => Object.assign(button, { textContent: form.dataset.busy, disabled: true }));
  window.addEventListener("pageshow", () => Object.assign(button, { textContent: idle, disabled: false }));
}

async function follow() {
  if (!document.querySelector("[data-running]")) return;
  const stopped = document.getElementById("stopped");
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (answer.status === 404) return location.reload();
    if (!answer.ok) throw new Error(answer.statusText);
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    stopped.hidden = true;
    stopped.removeAttribute("role");
    for (const part of fresh.querySelectorAll("[data-live], .filters")) {
      const old = part.id ? document.getElementById(part.id) : document.querySelector(".filters");
      const inUse = old.contains(document.activeElement) && (!part.id || fresh.querySelector("[data-running]"));
      if (!inUse && !old.isEqualNode(part) && (part.id || !fresh.querySelector("[data-running]"))) old.replaceWith(part);
    }
  } catch {
    // It may be restarting, and will take the batch up again, so the asking goes on.
    stopped.setAttribute("role", "alert");
    stopped.hidden = false;
  }
  setTimeout(follow, POLL_MS);
}
setTimeout(follow, POLL_MS);

document.getElementById("deciding")?.scrollIntoView({ block: "center" });
