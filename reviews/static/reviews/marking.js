// Marks passages in an answer: by a tap on a sentence, by selecting words, or with the arrow keys.
// Each run of words carries its place in `data-at`, in code points. See reviews/questions/markable.py.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const startOf = (run) => +run.dataset.at;
const endOf = (run) => +run.dataset.end || startOf(run) + [...run.textContent].length;
const overlaps = (run, [start, end]) => start < endOf(run) && end > startOf(run);

// The question on show, the answer as it is being marked, and the passage that a label would go to.
let step, sheet, chosen;

function start() {
  for (const one of all("fieldset.marks")) {
    const marker = one.querySelector(".marking");
    Object.assign(one, { given: JSON.parse(marker.dataset.given), parts: all("template", one) });
    const entries = (one.form.draft?.getAll(one.id) ?? one.given.entered).map((entry) => /^(\d+)-(\d+):(\d+):?(.*)/s.exec(entry));
    one.querySelector(".sentences").remove();
    for (const part of [marker, ...all("[data-label]", one)]) part.hidden = false;
    for (const [, from, to, label, note] of entries.filter(Boolean)) add(one, [+from, +to], label, note);
  }
}

function wordsAt(one, place) {
  return all("[data-at]", one.parts[0].content).filter((run) => overlaps(run, place)).map((run) => {
    const cut = place.map((edge) => Math.max(0, edge - startOf(run)));
    return run.dataset.end ? run.textContent : [...run.textContent].slice(...cut).join("");
  }).join(" ");
}

function add(one, place, label, note = "") {
  const row = one.parts[1].content.firstElementChild.cloneNode(true);
  const sent = Object.assign(document.createElement("input"), { type: "hidden", name: one.id });
  const field = row.querySelector("input");
  row.place = place;
  row.querySelector("b").textContent = one.querySelector(`[data-label="${label}"] bdi`)?.textContent;
  row.querySelector("q").textContent = wordsAt(one, place);
  field.value = note;
  field.oninput = () => (sent.value = `${place.join("-")}:${label}:${field.value}`);
  field.oninput();
  field.addEventListener("keydown", ({ key }) => key === "Enter" && sheet.focus({ preventScroll: true }));
  row.querySelector("button").onclick = () => changed(row.remove());
  row.append(sent);
  one.querySelector("ul").prepend(row);
}

function changed() {
  choose(null);
  sheet.focus({ preventScroll: true });
  step.dispatchEvent(new Event("input", { bubbles: true }));
}

function say(place) {
  chosen = place;
  const status = step.querySelector("[role=status]");
  status.textContent = place ? `“${wordsAt(step, place)}”` : status.dataset.hint;
  for (const button of all("[data-label]", step)) button.disabled = !place;
  step.querySelector("[data-nothing]").parentNode.hidden = !!step.querySelector("li");
}

function choose(place) {
  say(place);
  const marked = all("li", step).map((row) => row.place);
  sheet.replaceChildren(step.parts[0].content.firstElementChild.firstChild.cloneNode(true));
  for (const run of all("[data-at]", sheet)) {
    const letters = [...run.textContent];
    const from = startOf(run);
    const inside = [...marked, ...step.given.sentences, place ?? []].flat().filter((edge) => edge > from && edge < endOf(run));
    const edges = [...new Set([from, ...inside])].sort((one, other) => one - other);
    const pieces = run.dataset.end ? [run] : edges.map((edge, n) => {
      const piece = run.cloneNode();
      piece.dataset.at = edge;
      piece.textContent = letters.slice(edge - from, (edges[n + 1] ?? Infinity) - from).join("");
      return piece;
    });
    for (const piece of pieces) {
      if (marked.some((one) => overlaps(piece, one))) piece.setAttribute("role", "mark");
      piece.classList.toggle("picked", !!place && overlaps(piece, place));
    }
    if (pieces[0] !== run) run.replaceWith(...pieces);
  }
}

addEventListener("pair", start);
addEventListener("step", () => {
  sheet?.remove();
  step = document.querySelector(".marks.now");
  sheet = step?.parts[0].content.firstElementChild.cloneNode();
  if (!step) return;
  step.last = null;
  document.querySelector(`[data-side=${step.dataset.about}]`).before(sheet);
  choose(null);
});

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (!sheet || selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  const places = all("[data-at]", sheet).filter((run) => range.intersectsNode(run)).map((run) => {
    const text = !run.dataset.end && run.firstChild;
    const at = (offset) => startOf(run) + [...text.data.slice(0, offset)].length;
    return [
      text === range.startContainer ? at(range.startOffset) : startOf(run),
      text === range.endContainer ? at(range.endOffset) : run === range.endContainer && !range.endOffset ? 0 : endOf(run),
    ];
  }).filter(([from, to]) => from < to);
  for (const piece of all(".picked", sheet)) piece.classList.remove("picked");
  if (places.length) say([places[0][0], places.at(-1)[1]]);
});

addEventListener("click", ({ target }) => {
  if (!sheet) return;
  const label = target.closest("[data-label]")?.dataset.label;
  const run = sheet.contains(target) && getSelection().isCollapsed && target.closest("[data-at]");
  if (run) choose(step.given.sentences.find((sentence) => overlaps(run, sentence)) ?? [startOf(run), endOf(run)]);
  if (!label || !chosen || all("li", step).length >= step.given.most) return;
  add(step, (step.last = chosen), label);
  step.querySelector("[data-nothing]").checked = false;
  getSelection().removeAllRanges();
  changed();
});

function wordEdges(side) {
  return all("[data-at]", step.parts[0].content).flatMap((run) => {
    if (run.dataset.end) return [startOf(run), endOf(run)][side];
    let at = startOf(run);
    const words = [...new Intl.Segmenter([], { granularity: "word" }).segment(run.textContent)];
    return words.flatMap(({ segment }) => {
      const edges = [at, (at += [...segment].length)];
      return /[^\s\p{P}]/u.test(segment) ? edges[side] : [];
    });
  });
}

addEventListener("keydown", (event) => {
  const way = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!way || !sheet?.contains(event.target) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const next = (list, isPast) => list[way > 0 ? "find" : "findLast"](isPast);
  const { sentences } = step.given;
  if (chosen && /Left|Right/.test(event.key)) {
    const side = +event.shiftKey;
    const moved = [...chosen];
    moved[side] = next(wordEdges(side), (edge) => way * (edge - chosen[side]) > 0);
    if (moved[0] < moved[1]) choose(moved);
  } else {
    const from = (chosen ?? step.last)?.[0] ?? -1;
    choose(next(sentences, ([edge]) => way * (edge - from) > 0) ?? chosen ?? sentences[0]);
  }
  sheet.querySelector(".picked")?.scrollIntoView({ block: "nearest" });
});

start();
