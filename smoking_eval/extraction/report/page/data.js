// The run, as errors.py packs it. All of it reaches the page as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
data.notes.forEach((note, number) => { note.groups = data.note_groups[number]; });
const decisionLabels = new Map(data.decisions);
const cases = data.cases.map(([note, provider, trial, answer, mistakes, decisions]) => ({
  note: data.notes[note],
  name: [data.notes[note].id, provider + 1, trial].join("~"),  // in the address
  provider,
  trial,
  answer,
  mistakes: mistakes.map(([field, cause, expected, predicted, detail, menu, chosen, chances]) => (
    { field, cause, expected, predicted, detail, options: data.menus[menu], chosen, chances }
  )),
  decisions: decisions.map(([name, kind, expected, predicted]) => ({ name, kind, expected, predicted })),
}));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const button = (className, text, onclick) => Object.assign(element("button", className, text), { type: "button", onclick });
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
