// Keeps the list of evaluations up to date by asking for this same page again.

const PAUSE_MS = 4000;
const list = document.getElementById("live");
const liveSwitch = document.getElementById("live-switch");
const trouble = document.getElementById("live-trouble");

function isInUse() {
  const selection = getSelection();
  const selecting = !selection.isCollapsed && list.contains(selection.anchorNode);
  return selecting || list.querySelector("details[open], :focus-visible") !== null;
}

async function refresh() {
  // A redirect means that the session has ended.
  const response = await fetch(location.href, { redirect: "error", headers: TEAM_HEADERS });
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  if (fresh.textContent !== list.textContent && !isInUse()) list.replaceChildren(...fresh.childNodes);
}

async function keepFresh() {
  if (!document.hidden && liveSwitch.control.checked) {
    trouble.hidden = await refresh().then(() => true, () => false);
  }
  setTimeout(keepFresh, PAUSE_MS);
}

liveSwitch.hidden = false;
setTimeout(keepFresh, PAUSE_MS);
