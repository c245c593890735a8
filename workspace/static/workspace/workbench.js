// Comforts for importing, evaluating and running rounds. Every page works without them.
//
//   form[data-refresh]   asks for its page again on each change, and takes the [data-refreshed] parts
//   [data-refreshed=KEY] is taken only when its key changes, so that an open menu in it stays open
//   [data-quiet]         is a field of such a form that changes none of those parts
//   form[data-once]      is sent once, however often it is pressed
//   [data-watched]       is fetched again until it comes back without the attribute

const WATCH_MS = 1500;
const TYPING_MS = 250;

const all = (selector) => [...document.querySelectorAll(selector)];

async function fetchPage(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function takeContent(part, page, contentOf) {
  const fresh = page.getElementById(part.id);
  if (!fresh || contentOf(fresh) === contentOf(part)) return;
  if (fresh.dataset.refreshed) part.dataset.refreshed = fresh.dataset.refreshed;
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  part.replaceChildren(...fresh.childNodes);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// Forms that answer as they are filled in

let asking;
let typing;

async function refresh(form) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const fields = new URLSearchParams(new FormData(form));
  const isGet = form.method === "get";
  const url = isGet ? `${location.pathname}?${fields}` : location.href;
  form.classList.add("refreshing");
  const page = await fetchPage(url, isGet ? { signal } : { signal, method: "POST", body: fields }).catch(() => null);
  if (signal.aborted) return;
  form.classList.remove("refreshing");
  if (!page) return;
  for (const part of all("[data-refreshed]")) takeContent(part, page, (one) => one.dataset.refreshed || one.innerHTML);
  if (isGet) history.replaceState(null, "", url);
}

addEventListener("input", ({ target }) => {
  if (target.dataset.slides) document.getElementById(target.dataset.slides).value = target.value;
  for (const slider of all("[data-slides]")) if (slider.dataset.slides === target.id) slider.value = target.value;

  const form = target.closest("form[data-refresh]");
  if (!form || "quiet" in target.dataset) return;
  // An answer to the form as it was would undo this change.
  asking?.abort();
  clearTimeout(typing);
  typing = setTimeout(refresh, target.matches("select, [type=checkbox], [type=range]") ? 0 : TYPING_MS, form);
});

for (const slider of all("[data-slides]")) slider.hidden = false;

// Sending

addEventListener("change", ({ target }) => {
  if ("sendAtOnce" in target.dataset && target.value) target.form.requestSubmit();
});

addEventListener("submit", (event) => {
  const form = event.target;
  if (!("once" in form.dataset)) return;
  if (form.classList.contains("sending")) event.preventDefault();
  form.classList.add("sending");
});

// Back brings the page out of the browser's cache as it was left.
addEventListener("pageshow", () => all(".sending").forEach((form) => form.classList.remove("sending")));

// Dropping a file anywhere on the page

const dropZone = document.querySelector(".drop");
if (dropZone) {
  addEventListener("dragover", (event) => {
    event.preventDefault();
    dropZone.classList.add("over");
  });
  addEventListener("dragleave", () => dropZone.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    dropZone.classList.remove("over");
    const input = dropZone.querySelector("input");
    input.files = event.dataTransfer.files;
    if (input.files.length) input.form.requestSubmit();
  });
}

// Watching a run or a round

async function watch() {
  const page = document.hidden ? null : await fetchPage(location.href).catch(() => null);
  const isBusy = (part) => part.querySelector("details[open]");
  if (page?.querySelector(".tabs") && !page.querySelector("[data-watched]") && !isBusy(document)) {
    return location.reload();
  }
  for (const part of page ? all("[data-watched]") : []) {
    // By its text, since a form's token is new in every answer.
    if (!isBusy(part)) takeContent(part, page, (one) => one.textContent);
  }
  setTimeout(watch, WATCH_MS);
}

if (all("[data-watched]").length) setTimeout(watch, WATCH_MS / 3);
