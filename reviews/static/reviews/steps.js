// Shows a pair's further questions one at a time, where the vote will be. The vote comes last and saves them all.

const find = (selector) => document.querySelector(selector);
const isTyping = (target) => target.matches("textarea, [type=text]");

let steps = [];
let place = 0;
// Arrows move through a group of radio buttons by clicking each, which must not leave the question.
let byArrow = false;

function isAnswered(step) {
  const text = step.querySelector("textarea");
  return text ? text.value !== text.defaultValue || text.dataset.kept : step.querySelector(":checked, [type=hidden]");
}

function labelNext() {
  const next = find("[data-go=on]");
  const step = steps[place];
  // A question about the pair has a Skip among its answers.
  next.hidden = !step || (!step.dataset.about && !isAnswered(step));
  if (step) next.textContent = next.dataset[isAnswered(step) ? "next" : "skip"];
}

function go(to, moves = true) {
  const before = steps[place]?.dataset.about;
  place = Math.max(0, Math.min(to, steps.length));
  const step = steps[place];
  const form = find("form.pair");
  const isSingle = form.matches(".single");
  for (const one of steps) one.classList.toggle("now", one === step);
  for (const card of document.querySelectorAll(".output")) {
    card.classList.toggle("asked", !isSingle && card.id.toLowerCase() === step?.dataset.about);
  }
  find("#choice").hidden = !!step;
  find("[data-go=back]").disabled = !place;
  for (const button of document.querySelectorAll("[data-go=end]")) button.hidden = !step;
  const count = find("[data-count]");
  const total = steps.length + !isSingle;
  count.textContent = count.dataset.count.replace("{n}", Math.min(place + 1, total)).replace("{total}", total);
  labelNext();
  form.dispatchEvent(new Event("step", { bubbles: true }));
  if (!moves) return;
  if (!step && isSingle) find("#choice button").click();
  const target = find(".markable") ?? step ?? find("#choice");
  if (!target.matches(".markable")) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  // The answer that a question is about has to be on the screen.
  const card = step?.dataset.about && find(`[data-side=${step.dataset.about}]`);
  const { top, bottom } = card ? card.getBoundingClientRect() : {};
  const isOutOfSight = bottom < 100 || top > find(".dock").getBoundingClientRect().top - 100;
  if (isOutOfSight || (card && step.dataset.about !== before && top < 0)) card.parentNode.scrollIntoView();
}

function start() {
  const form = find("form.several");
  steps = [...document.querySelectorAll(".questions > fieldset")];
  if (!form) return;
  form.classList.add("stepping");
  form.noValidate = true;
  find(".stepper").hidden = false;
  find("#choice").after(find(".questions"), find(".stepper"));
  for (const text of form.querySelectorAll(".questions textarea")) {
    if (text.parentNode.open) text.dataset.kept = true;
    text.parentNode.open = isAnswered(text.closest("fieldset"));
  }
  const refused = steps.findIndex((step) => find(`[role=alert] [href="#${step.id}"]`));
  go(refused < 0 ? steps.findLastIndex(isAnswered) + 1 : refused, false);
}

const isLive = () => steps.length && !find("[aria-busy=true]");

addEventListener("pair", start);
addEventListener("input", () => steps.length && labelNext());

addEventListener("click", ({ target }) => {
  if (!isLive()) return;
  const way = target.closest("[data-go]")?.dataset.go;
  if (way) return go({ back: place - 1, on: place + 1, end: steps.length }[way]);
  const summary = target.closest(".rewrite summary");
  if (summary) requestAnimationFrame(() => summary.nextElementSibling.focus());
  if (!target.matches(".now input") || !target.checked) return;
  const isNothing = target.matches("[data-nothing]");
  for (const box of steps[place].querySelectorAll("[type=checkbox]")) {
    if (box !== target && (isNothing || box.matches("[data-nothing]"))) box.checked = false;
  }
  if (isNothing || (target.type === "radio" && !byArrow)) go(place + 1);
});

// From a key that turned out to start a word, or from Backspace.
addEventListener("takeback", ({ target }) => {
  if (!isLive()) return;
  go(target.matches("input") ? steps.indexOf(target.closest("fieldset")) : place - 1);
  const box = target.matches("input") ? target : steps[place].querySelector(":is([type=radio], [data-nothing]):checked");
  if (!box) return;
  box.checked = !box.checked;
  box.dispatchEvent(new Event("input", { bubbles: true }));
});

addEventListener("pointerdown", () => (byArrow = false));
addEventListener("keydown", (event) => {
  byArrow = event.key.startsWith("Arrow");
  if (event.key !== "Enter" || event.repeat || !isLive() || event.target.closest("a, button, summary")) return;
  if (isTyping(event.target) && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  go(place + 1);
}, true);

start();
