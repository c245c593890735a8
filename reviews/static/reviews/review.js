// Comforts for the pair page: keys, kept drafts, and votes that outlast a dropped connection.
// The form works without any of it. Its words come from the page, so that they are translated there.

const SETTLE_MS = 400;
// A key votes only if no other follows it this soon: the first letter of "bad dose" is not a vote for B.
const QUIET_MS = 400;
// Someone who has flagged a problem, and not yet said what it is, is likely to be typing.
const QUIET_AFTER_FLAG_MS = 1500;
const TIMEOUT_MS = 15000;
const RETRY_MS = [1000, 2000, 4000, 8000];

const root = document.documentElement;
const find = (selector, within = document) => within.querySelector(selector);
const pairForm = () => find("form.pair");
const openQuestion = () => find(".questions .now");
// How this file speaks to steps.js and marking.js, which only a round with further questions loads.
const emit = (name, target = pairForm()) => target.dispatchEvent(new Event(name, { bubbles: true }));
const recordings = () => [...document.querySelectorAll("audio")];
const isSettled = () => performance.now() - shownAt > SETTLE_MS - 50;
const isSending = () => pairForm()?.getAttribute("aria-busy") === "true";

let shownAt = 0;
let readingPlaces = {};
let lastPlayed = null;
// The keys pressed with no pause between them, and what they have done or are about to.
let burst = null;

// Private windows and blocked cookies make storage throw. Then nothing is remembered, and that is all.
function remembered(key, value) {
  try {
    if (value === undefined) return JSON.parse(localStorage.getItem(key));
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {}
  return null;
}

// Drafts

const draftKey = (form) => `draft:${location.pathname}:${form.elements.pair.value}`;

function tell(what) {
  const notice = find("#connection");
  notice.textContent = notice.dataset[what] ?? "";
}

function saveDraft(form) {
  remembered(draftKey(form), { entries: [...new FormData(form)], unsent: isSending() });
  if (!isSending()) tell("unsaved");
}

function restoreDraft(form) {
  const { entries, unsent } = remembered(draftKey(form)) ?? {};
  if (!entries) return;
  form.draft = new URLSearchParams(entries);
  for (const field of form.querySelectorAll("input[name], textarea")) {
    const values = form.draft.getAll(field.name);
    if (field.matches("[type=checkbox], [type=radio]")) field.checked = values.includes(field.value);
    else field.value = values[0] ?? field.value;
  }
  tell(unsent ? "unsent" : "unsaved");
}

// Showing a pair

function prepare() {
  const form = pairForm();
  shownAt = performance.now();
  readingPlaces = {};
  // A note is about the request that led here, and would be false after a reload.
  const address = new URL(location);
  if (address.searchParams.has("note")) {
    address.searchParams.delete("note");
    history.replaceState(null, "", address);
  }
  if (!form) return;
  noteWideTables();
  restoreDraft(form);
  noteFailedMedia();
  find("#keys").checked = root.classList.contains("keys-on");
  emit("pair");
}

async function load(url, options) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A proxy's error, or the sign-in page of a public network, is no answer from us.
  if (response.status >= 500 || !find("#main", page)) throw new Error(`HTTP ${response.status}`);
  return { page, url: response.url, ok: response.ok };
}

function show({ page, url }) {
  find("#main").replaceWith(find("#main", page));
  // That page has styles of its own.
  if (find(".welcome")) return location.replace(url);
  document.title = page.title;
  history.replaceState(null, "", url);
  prepare();
  scrollTo(0, 0);
  (find("[data-announce]") ?? find("#position") ?? find("#main")).focus({ preventScroll: true });
}

// Voting

function pause(ms) {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener("online", resolve, { once: true });
  });
}

async function send(form, button) {
  const key = draftKey(form);
  const body = new URLSearchParams(new FormData(form));
  body.set("choice", button.value);
  endBurst();
  form.setAttribute("aria-busy", "true");
  saveDraft(form);
  form.elements.reason.readOnly = true;
  find(".chosen", form)?.classList.remove("chosen");
  button.classList.add("chosen");
  // The server counts a form once, so sending it again is always safe.
  for (let attempt = 0; ; attempt++) {
    const answer = await load(form.action, { method: "POST", body }).catch(() => null);
    if (answer) {
      // A refused form comes back with what was entered. Any other refusal must not lose it.
      if (answer.ok || find("form.pair", answer.page)) remembered(key, null);
      return show(answer);
    }
    tell("waiting");
    await pause(RETRY_MS[attempt] ?? RETRY_MS.at(-1));
  }
}

addEventListener("submit", (event) => {
  const form = pairForm();
  if (event.target !== form || !["choice", "keep"].includes(event.submitter?.name)) return;
  event.preventDefault();
  if (!isSending() && (isSettled() || event.submitter.name === "keep")) send(form, event.submitter);
});

addEventListener("beforeunload", (event) => isSending() && event.preventDefault());

// Reading

async function switchView(link) {
  const form = pairForm();
  const answer = await load(link.href).catch(() => null);
  if (form !== pairForm() || isSending()) return;
  if (!answer) return tell("offline");
  if (find("#connection").textContent === find("#connection").dataset.offline) tell(null);
  const next = find("form.pair", answer.page);
  if (next?.elements.pair.value !== form.elements.pair.value) return show(answer);
  // A recording plays on while its transcripts are shown another way.
  const players = new Map(recordings().map((audio) => [audio.src, audio]));
  for (const part of ['[data-side="a"]', '[data-side="b"]', ".context", ".shared", ".views"]) {
    find(part)?.replaceChildren(...find(part, next).childNodes);
  }
  for (const fresh of recordings()) {
    fresh.replaceWith(players.get(fresh.src) ?? fresh);
    players.delete(fresh.src);
  }
  form.action = next.getAttribute("action");
  history.replaceState(null, "", answer.url);
  find(".views [aria-current]").focus();
  noteWideTables();
}

function noteWideTables() {
  for (const table of document.querySelectorAll(".pair .table-wrap")) {
    if (table.scrollWidth > table.clientWidth) table.dataset.wide = find(".outputs").dataset.wide;
    else delete table.dataset.wide;
  }
}

addEventListener("resize", noteWideTables);

// Stacked outputs are compared by flipping between them, so each keeps the place where it was left.
function flip(link) {
  const from = link.closest(".output");
  const to = find(link.hash);
  readingPlaces[from.id] = Math.max(0, -from.getBoundingClientRect().top);
  scrollBy(0, to.getBoundingClientRect().top + (readingPlaces[to.id] ?? 0));
  find("header a", to).focus({ preventScroll: true });
}

// Two recordings are compared by turns, never over each other. `play` does not bubble.
addEventListener("play", ({ target }) => {
  lastPlayed = target;
  for (const audio of recordings()) if (audio !== target) audio.pause();
}, true);

function playNext() {
  const all = recordings();
  const last = all.indexOf(lastPlayed);
  if (last === all.length - 1 && lastPlayed?.paused === false) lastPlayed.pause();
  else all[(last + 1) % all.length]?.play();
}

// A side that failed to load would lose the vote through no fault of its own.
const hasFailed = (media) => media.error || (media.complete && !media.naturalWidth);
const failedMedia = () => [...document.querySelectorAll(".media")].filter(hasFailed);

function noteFailedMedia() {
  if (pairForm()) find("#unloaded").hidden = !failedMedia().length;
}

function loadAgain() {
  for (const media of failedMedia()) media.setAttribute("src", media.getAttribute("src"));
  noteFailedMedia();
}

addEventListener("error", noteFailedMedia, true);

const CLICK_ACTIONS = {
  // Older browsers do not unfold what a link leads to.
  ".cite": ({ hash }) => {
    find(hash).parentNode.open = true;
    find(hash).scrollIntoView();
    find(hash).focus({ preventScroll: true });
  },
  "#unloaded button": loadAgain,
  ".views a": switchView,
  ".output header a": flip,
  ".to-reason": () => find("#reason").focus(),
};

addEventListener("click", (event) => {
  // The form has gone, so a flag ticked now would only seem to be part of it.
  if (isSending() && event.target.matches("input")) event.preventDefault();
  for (const [selector, act] of Object.entries(CLICK_ACTIONS)) {
    const control = event.target.closest(selector);
    if (!control) continue;
    event.preventDefault();
    act(control);
  }
});

// Keys

addEventListener("input", ({ target }) => {
  if (target.id === "keys") {
    root.classList.toggle("keys-on", target.checked);
    remembered("keys", target.checked);
  } else if (target.closest("form.pair")) saveDraft(pairForm());
});

addEventListener("keydown", (event) => {
  if (event.target.matches("textarea, input:not([type=checkbox], [type=radio])")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  root.classList.add("has-keyboard");
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!root.classList.contains("keys-on") || !pairForm() || isSending()) return;
  if (event.key === "Escape" || event.key === "Backspace") {
    if (!endBurst()?.waiting && event.key === "Backspace") emit("takeback");
  } else if (burst?.waiting ? event.key.length === 1 : /^[\p{L}\p{N}]$/u.test(event.key)) press(event);
});

function press(event) {
  const key = event.key.toLowerCase();
  const selector = `[data-keys~="${CSS.escape(key)}"]`;
  const option = openQuestion()?.querySelector(selector);
  const control = option ?? find(`${openQuestion() ? "a" : ":is(a, .choices button)"}${selector}:not([hidden])`);
  const isRepeat = burst?.waiting === control && burst.text.endsWith(event.key);
  if (burst?.waiting ? !isRepeat : !control && key !== "p") return startTyping();
  event.preventDefault();
  if (control?.matches(".to-reason, .questions :is(button, summary)")) {
    endBurst();
    return control.click();
  }
  burst ??= { text: "", options: [] };
  burst.text += event.key;
  if (option) {
    option.click();
    burst.options.push(option);
  } else if (control) {
    burst.waiting = control;
    // A key meant for the pair before is no vote on this one.
    control.classList.toggle("pressed", isSettled() || !control.name);
  } else playNext();
  const { reason, flag_a, flag_b } = pairForm().elements;
  const owesReason = (flag_a?.checked || flag_b?.checked) && !reason.value;
  clearTimeout(burst.timer);
  burst.timer = setTimeout(() => {
    const pressed = find(".pressed");
    endBurst();
    pressed?.click();
  }, owesReason ? QUIET_AFTER_FLAG_MS : QUIET_MS);
}

function endBurst() {
  const ended = burst;
  burst = null;
  clearTimeout(ended?.timer);
  find(".pressed")?.classList.remove("pressed");
  return ended;
}

// The keys so far were the start of a reason. The browser adds the one now being pressed.
function startTyping() {
  const { text = "", options = [] } = endBurst() ?? {};
  const reason = find(".reason:not([hidden]) textarea");
  if (!reason) return;
  for (const option of options.reverse()) emit("takeback", option);
  reason.value += (/\S$/.test(reason.value) ? " " : "") + text;
  reason.focus();
  reason.setSelectionRange(reason.value.length, reason.value.length);
}

addEventListener("pointerdown", endBurst);

root.classList.toggle("keys-on", remembered("keys") !== false);
root.classList.toggle("has-keyboard", matchMedia("(hover: hover)").matches);
prepare();
