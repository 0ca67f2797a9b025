// The error browser. Everything from the run reaches the page as text nodes, never as markup.
"use strict";

const PAGE_SIZE = 25;
const MOST_CHIPS = 3;
const READ = 1;
const QUOTED = 2;
const MARK_CLASSES = ["", "read", "quoted", "read quoted"];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const filters = ["provider", "field", "cause", "group", "search"].map(byId);
const cases = data.cases.map(([note, provider, trial, answer, mistakes]) => ({
  note: data.notes[note],
  provider,
  trial,
  answer,
  mistakes: mistakes.map(([field, cause, expected, predicted, detail, menu, chosen, chances]) => (
    { field, cause, expected, predicted, detail, options: data.menus[menu], chosen, chances }
  )),
}));
let found = [];
let page = 0;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function percent(chance) {
  if (chance === null) return "";
  if (chance > 0 && chance < 0.001) return "<0.1%";
  return chance > 0.999 && chance < 1 ? ">99.9%" : `${(100 * chance).toFixed(1)}%`;
}

function optionsTable({ options, chosen, chances }) {
  const heads = ["Option offered", chances && "Probability", "Verdict"].filter(Boolean);
  const verdict = (index, right) => [index === chosen && "chosen", right && "right"].filter(Boolean).join(", ");
  const rows = options.map(([meaning, right], index) => element(
    "tr",
    index === chosen ? "chosen" : "",
    element("th", "", meaning),
    chances && element("td", "", percent(chances[index])),
    element("td", right ? "good" : "bad", verdict(index, right)),
  ));
  const head = element("tr", "", ...heads.map((text) => element("th", "", text)));
  return element("table", "", element("thead", "", head), element("tbody", "", ...rows));
}

function mistakeView(mistake) {
  const { field, cause, expected, predicted, detail, options } = mistake;
  return element(
    "div",
    "mistake",
    element("h3", "", data.fields[field]),
    element("p", "", "Expected ", element("span", "good", expected), ", got ", element("span", "bad", predicted)),
    element("p", "muted", `Cause: ${data.causes[cause]}${detail && ` (${detail})`}`),
    options && optionsTable(mistake),
  );
}

function otherFields({ answer, mistakes }, shown) {
  const wrong = new Set(mistakes.map(({ field }) => field));
  const right = data.fields.flatMap((name, field) => (wrong.has(field) ? [] : `${name} ${answer[field]}`));
  const hidden = mistakes.filter((each) => !shown.includes(each)).map(describe);
  return [
    hidden.length && element("p", "muted right", `Also wrong: ${hidden.join("; ")}.`),
    right.length && element("p", "muted right", `Right: ${right.join("; ")}.`),
  ];
}

function noteText(parts) {
  const marked = ([text, marks]) => element("mark", MARK_CLASSES[marks], text);
  const text = element("pre", "note");
  for (const part of parts) text.append(part[1] ? marked(part) : part[0]);
  text.tabIndex = 0;
  const key = [[QUOTED, "quoted by the key"], [READ, "read by the parser"]]
    .filter(([kind]) => parts.some(([, marks]) => marks & kind))
    .flatMap(([kind, meaning]) => [marked([meaning, kind]), " \u2003"]);
  return [text, element("p", "muted", ...(key.length ? key : ["No evidence was found in this note."]))];
}

function auditLine(groups) {
  const columns = new Map();
  for (const [column, name] of groups.map((group) => data.groups[group])) {
    if (column !== "sex" && column !== "age_band") columns.set(column, [...(columns.get(column) ?? []), name]);
  }
  return [...columns].map(([column, names]) => `${column}: ${names.join(", ")}`).join("; ");
}

function noteView({ id, person, inputs: [age, sex, visit], groups, parts, unplaced }) {
  const facts = [person !== id && `patient ${person}`, age && `age ${age}`, sex, visit && `seen ${visit}`];
  const absent = data.private ? "This run is private, so it holds no note text." : "The note was not at hand.";
  return element(
    "div",
    "source",
    element("h3", "", "Note"),
    element("p", "", facts.filter(Boolean).join(", ")),
    ...(parts ? noteText(parts) : [element("p", "", absent)]),
    ...unplaced.map((quote) => element("p", "", "The key's evidence: ", element("q", "", quote))),
    element("p", "muted", auditLine(groups)),
  );
}

const describe = ({ field, expected, predicted }) => `${data.fields[field]}: ${predicted} (key: ${expected})`;

function chips(answer, shown) {
  if (!answer) return [element("span", "chip bad", data.causes[shown[0].cause])];
  const more = shown.length - MOST_CHIPS;
  return [
    ...shown.slice(0, MOST_CHIPS).map((mistake) => element("span", "chip", describe(mistake))),
    more > 0 && element("span", "muted", `+${more}`),
  ];
}

function caseView([wrongCase, shown]) {
  const { note, provider, trial, answer } = wrongCase;
  const who = data.providers[provider] + (data.trials > 1 ? `, trial ${trial}` : "");
  const line = [element("b", "", note.id), element("span", "muted", who), ...chips(answer, shown)];
  const view = element("details", "case", element("summary", "", ...line.flatMap((part) => [part, " "])));
  view.addEventListener("toggle", () => {
    const fields = element("div", "", ...shown.map(mistakeView), ...otherFields(wrongCase, shown));
    view.append(element("div", "opened", fields, noteView(note)));
    const first = view.querySelector(".note .quoted") ?? view.querySelector(".note mark");
    if (first) first.parentNode.scrollTop = first.offsetTop - first.parentNode.clientHeight / 3;
  }, { once: true });
  return view;
}

function showPage(wanted) {
  const pages = Math.ceil(found.length / PAGE_SIZE);
  page = wanted;
  byId("cases").replaceChildren(...found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(caseView));
  byId("pages").hidden = pages < 2;
  byId("page").textContent = `Page ${(page + 1).toLocaleString("en")} of ${pages.toLocaleString("en")}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page >= pages - 1;
}

function turnPage(step) {
  showPage(page + step);
  byId("cases").querySelector("summary").focus();
}

function applyFilters() {
  const [provider, field, cause, group] = filters.map(({ value }) => (value === "" ? null : Number(value)));
  const sought = byId("search").value.trim().toLowerCase();
  const fits = (chosen, value) => chosen === null || chosen === value;
  found = cases
    .filter((each) => fits(provider, each.provider) && (group === null || each.note.groups.includes(group)))
    .filter(({ note }) => [note.id, note.person].some((id) => id.toLowerCase().includes(sought)))
    .map((each) => [each, each.mistakes.filter((one) => fits(field, one.field) && fits(cause, one.cause))])
    .filter(([, shown]) => shown.length);
  const fields = found.reduce((sum, [, shown]) => sum + shown.length, 0);
  const notes = new Set(found.map(([{ note }]) => note)).size;
  byId("count").textContent = found.length
    ? `${count(fields, "wrong field")} in ${count(found.length, "answer")}, on ${count(notes, "note")}`
    : "No error matches these filters.";
  showPage(0);
  if (found.length) byId("cases").firstChild.open = true;
}

function fillFilters() {
  const lists = { provider: data.providers, field: data.fields, cause: data.causes };
  for (const [id, names] of Object.entries(lists)) {
    byId(id).append(...names.map((name, index) => new Option(name, index)));
  }
  for (const label of new Set(data.groups.map(([column]) => column))) {
    const options = data.groups
      .flatMap(([column, name], index) => (column === label ? new Option(name, index) : []))
      .sort((a, b) => a.text.localeCompare(b.text, "en", { numeric: true }));
    byId("group").append(Object.assign(element("optgroup", "", ...options), { label }));
  }
}

if (cases.length) {
  fillFilters();
  applyFilters();
  byId("browser").hidden = false;
  byId("filters").addEventListener("input", applyFilters);
  byId("previous").addEventListener("click", () => turnPage(-1));
  byId("next").addEventListener("click", () => turnPage(1));
  byId("clear").addEventListener("click", () => {
    for (const filter of filters) filter.value = "";
    applyFilters();
  });
} else {
  byId("browser").replaceWith(element("p", "", "No field is wrong."));
}
