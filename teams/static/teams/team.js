// Copy buttons, a second thought before what cannot be undone, and keeping a tab with its team.

const { team, severalTeams } = document.querySelector("[data-team]").dataset;
const TEAM_HEADERS = { "X-Team": team };

// Another tab may switch teams, so this one's links and searches say whose they are.
function nameTheTeam({ target }) {
  const link = target.closest("a[href]:not([href^='#'])");
  if (link?.origin !== location.origin) return;
  const url = new URL(link.href);
  url.searchParams.set("in_team", team);
  link.href = url;
}

if (severalTeams) {
  for (const type of ["pointerdown", "click"]) addEventListener(type, nameTheTeam);
  addEventListener("submit", ({ target: form }) => {
    if (form.method !== "get" || form.elements.in_team) return;
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "in_team", value: team }));
  });
}

for (const button of document.querySelectorAll("[data-copy]")) button.hidden = false;

document.addEventListener("click", async (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();

  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = button.previousElementSibling;
  field.select();
  // Pages served over plain HTTP have no clipboard, but the text is now selected.
  await navigator.clipboard?.writeText(field.value);
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
});
