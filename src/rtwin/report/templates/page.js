"use strict";
// Search, copying, and the tab's title. All else on the page works without a script.
document.documentElement.classList.add("scripted");

// As in a comparison, names match apart from case and separators: age_band finds ageBand.
const plain = (text) => text.toLowerCase().replace(/[_.]/g, "");

for (const form of document.querySelectorAll("form.tools")) {
  const list = form.closest(".searchable");
  let entries;

  function filter() {
    entries ??= Array.from(list.querySelectorAll("[data-words]"), (element) => ({
      element,
      text: plain(`${element.dataset.words} ${element.textContent}`),
    }));
    const words = plain(form.elements.words.value).replace(/\(\)?/g, " ").split(/\s+/);
    const kind = form.elements.kind?.value;
    let shown = 0;
    for (const { element, text } of entries) {
      const isOfKind = !kind || element.dataset.kinds.split("|").includes(kind);
      const matches = isOfKind && words.every((word) => text.includes(word));
      element.hidden = !matches;
      shown += matches;
    }
    for (const group of list.querySelectorAll(".group")) {
      group.hidden = !group.querySelector("[data-words]:not([hidden])");
    }
    list.querySelector(".found").textContent =
      shown === entries.length ? "" : `Showing ${shown} of ${entries.length} ${list.dataset.noun}.`;
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  // After Back, the browser fills the form in again, and tells nobody.
  addEventListener("pageshow", () =>
    setTimeout(() => (form.elements.words.value || form.elements.kind?.value) && filter()),
  );
}

addEventListener("click", async ({ target }) => {
  if (!target.matches("button.copy")) return;
  const code = target.closest(".copyable").querySelector(".code, .command");
  const lines = code.matches(".code") ? Array.from(code.children) : [code];
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(lines.map((line) => line.textContent).join("\n"));
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), 2000);
});

// Bring the two statements of the first difference to the same height in their two boxes.
function showFirstDifference() {
  for (const code of document.querySelectorAll(".marked .code:has(.first)")) {
    code.scrollTop = code.querySelector(".first").offsetTop - code.clientHeight / 3;
  }
}

const runTitle = document.title;
function followAddress() {
  const target = document.getElementById(location.hash.slice(1));
  const named = target?.closest("[data-title]");
  document.title = named ? `${named.dataset.title} · rtwin` : runTitle;
  if (target?.matches("details")) {
    target.open = true;
    target.scrollIntoView();
  }
  requestAnimationFrame(showFirstDifference);
}
addEventListener("hashchange", followAddress);
followAddress();
