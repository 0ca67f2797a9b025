// The error browser's list. The address holds its state, and the list is always drawn from the address.
const PAGE_SIZE = 25;
const FILTERS = ["provider", "field", "cause", "decision", "group", "search"];
const CONTROLS = [...FILTERS, "sort"];
const groupNames = data.groups.map((group) => group.join(": "));
const providersWrong = new Map(data.notes.map((note) => [note, new Set()]));
for (const { note, provider } of cases) providersWrong.get(note).add(provider);
// Highest first. Ties stay in the order of their ids.
const RANKS = new Map([
  ["fields", ([, shown]) => shown.length],
  ["decisions", ([each]) => each.decisions.length],
  ["shared", ([each]) => providersWrong.get(each.note).size],
  ["sure", ([, shown]) => Math.max(-1, ...shown.map(({ chances, chosen }) => chances?.[chosen] ?? -1))],
  ["provider", ([each]) => -each.provider],
]);
let state = {};

const isOurs = () => location.hash.startsWith("#errors?");

function filtered({ provider, field, cause, decision, group, search, sort }) {
  const sought = search.trim().toLowerCase();
  const fields = new Map(data.field_groups).get(field) ?? [field];
  const isShown = (one) => (!field || fields.includes(data.fields[one.field])) && (!cause || data.causes[one.cause][0] === cause);
  const found = cases
    .filter((each) => !provider || data.providers[each.provider] === provider)
    .filter(({ note }) => !group || note.groups.some((index) => groupNames[index] === group))
    .filter(({ note }) => [note.id, note.person].some((id) => id.toLowerCase().includes(sought)))
    .filter((each) => !decision || each.decisions.some((one) => ["*", one.name, `${one.name}: ${one.kind}`].includes(decision)))
    .map((each) => [each, each.mistakes.filter(isShown)])
    .filter(([, shown]) => shown.length || !(field || cause));
  const rank = RANKS.get(sort);
  return rank ? found.sort((a, b) => rank(b) - rank(a)) : found;
}

function whyEmpty(search) {
  const sought = search.trim().toLowerCase(), quoted = `“${search.trim()}”`, fits = (id) => id.toLowerCase().includes(sought);
  if (sought && !data.ids.some(fits) && !data.people.some(fits)) {
    return `No such patient or note in this run: ${quoted}.${data.private ? " A private run's ids are pseudonyms." : ""}`;
  }
  if (sought && !data.notes.some(({ id, person }) => fits(id) || fits(person))) return `${quoted} is in this run, and has no errors.`;
  return cases.length ? "No error matches these filters." : "No field is wrong.";
}

function counted(found) {
  const sum = (size) => found.reduce((total, each) => total + size(each), 0);
  const decisions = state.decision ? ` and ${count(sum(([each]) => each.decisions.length), "wrong decision")}` : "";
  const notes = new Set(found.map(([{ note }]) => note)).size;
  return `${count(sum(([, shown]) => shown.length), "wrong field")}${decisions} in ${count(found.length, "answer")}, on ${count(notes, data.unit)}`;
}

function draw() {
  const given = new URLSearchParams(isOurs() ? location.hash.slice("#errors?".length) : "");
  state = { open: given.get("open") ?? "" };
  for (const name of CONTROLS) {
    const wanted = given.get(name) ?? "", control = byId(name);
    if (control.value !== wanted) control.value = wanted;
    // A link from another run may name a value that this one lacks.
    if (control.selectedIndex < 0) control.value = "";
    state[name] = control.value;
  }
  const found = filtered(state), pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  const opened = found.findIndex(([each]) => each.name === state.open);
  const page = opened < 0 ? Math.min(Math.max(parseInt(given.get("page")) || 1, 1), pages) : 1 + Math.floor(opened / PAGE_SIZE);
  state.page = page;
  byId("count").textContent = found.length ? counted(found) : whyEmpty(state.search);
  byId("cases").replaceChildren(...found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(caseView));
  byId("pages").hidden = pages < 2;
  Object.assign(byId("jump"), { value: page, max: pages });
  byId("last").textContent = pages.toLocaleString("en");
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === pages;
  byId("clear").disabled = !FILTERS.some((name) => state[name]);
  const view = byId("cases").children[opened < 0 ? 0 : opened % PAGE_SIZE];
  if (view && (opened >= 0 || (page === 1 && state.open !== "none"))) Object.assign(view, { open: true }).fill();
  return opened < 0 ? byId("browser") : view;
}

function remember(changes, { replace = false } = {}) {
  Object.assign(state, changes);
  const kept = Object.entries(state).filter(([name, value]) => value && !(name === "page" && value === 1));
  history[replace ? "replaceState" : "pushState"](null, "", `#errors?${new URLSearchParams(kept)}`);
}

function go(changes, how) {
  remember({ page: 1, open: "", ...changes }, how);
  draw();
}

function turnTo(page) {
  go({ page });
  byId("cases").querySelector("summary").focus();
}

function follow() {
  const target = draw();
  if (isOurs()) target.scrollIntoView();
}

function fillFilters() {
  const add = (id, options, label) => {
    const made = options.map(([value, text = value]) => new Option(text, value));
    if (made.length) byId(id).append(...(label ? [Object.assign(element("optgroup", "", ...made), { label })] : made));
  };
  const errors = cases.flatMap((each) => each.decisions);
  add("provider", data.providers.map((name) => [name]));
  add("field", data.field_groups.map(([label]) => [label]), "Groups of fields");
  add("field", data.fields.map((name) => [name]), "Fields");
  add("cause", data.causes.map(([name]) => [name]));
  add("decision", [["*", "Any"]]);
  for (const [name, label] of data.decisions) {
    const kinds = [...new Set(errors.filter((each) => each.name === name).map(({ kind }) => kind))].filter((kind) => kind !== "wrong");
    add("decision", [[name, label], ...kinds.sort().map((kind) => [`${name}: ${kind}`, decisionName({ name, kind })])]);
  }
  byId("decision").parentNode.hidden = !data.decisions.length;
  for (const label of new Set(data.groups.map(([column]) => column))) {
    const options = data.groups.flatMap(([column, name], index) => (column === label ? [[groupNames[index], name]] : []));
    add("group", options.sort((a, b) => a[1].localeCompare(b[1], "en", { numeric: true })), label);
  }
  for (const name of cases.length ? [] : CONTROLS) byId(name).parentNode.hidden = name !== "search";
}

fillFilters();
byId("browser").hidden = false;
follow();
// Typing an id makes one step of history, not one a letter.
byId("filters").addEventListener("input", ({ target: { id, value } }) => go({ [id]: value }, { replace: id === "search" && !!state.search }));
byId("clear").onclick = () => go(Object.fromEntries(FILTERS.map((name) => [name, ""])));
byId("previous").onclick = () => turnTo(state.page - 1);
byId("next").onclick = () => turnTo(state.page + 1);
byId("jump").onchange = ({ target }) => go({ page: Number(target.value) });
byId("cases").addEventListener("click", ({ target }) => {
  const view = target.closest("summary")?.parentNode;
  if (view && !view.open) remember({ open: view.dataset.name });
  else if (view && [view.dataset.name, ""].includes(state.open)) remember({ open: "none" }, { replace: true });
});
// A section's link scrolls there, and keeps the filters in the address.
document.querySelector("header nav").addEventListener("click", (event) => {
  if (!event.target.hash || !isOurs()) return;
  event.preventDefault();
  document.querySelector(event.target.hash).scrollIntoView();
});
addEventListener("hashchange", follow);
// After Back from another page, a browser fills in the controls by itself.
addEventListener("pageshow", () => { for (const name of CONTROLS) byId(name).value = state[name]; });
