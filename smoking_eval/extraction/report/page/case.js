// One wrong answer: its line in the list, and what opens under it.
const MOST_CHIPS = 3;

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

const contrast = ({ expected, predicted }) => element("p", "", "Expected ", element("span", "good", expected), ", got ", element("span", "bad", predicted));

function mistakeView(mistake, text) {
  const { field, cause, detail, options } = mistake, [name, meaning] = data.causes[cause];
  const find = () => { text.show(mistake); text.box.scrollIntoView({ block: "nearest" }); };
  return element(
    "div",
    "mistake",
    element("h3", "", data.fields[field], text && button("small", "Show in the note", find)),
    contrast(mistake),
    element("p", "muted", `Cause: ${name}${detail && ` (${detail})`}. ${meaning}`),
    options && optionsTable(mistake),
  );
}

const decisionName = ({ name, kind }) => `${decisionLabels.get(name)}: ${kind}`;
const decisionView = (decision) => element("div", "decision", element("h3", "", decisionName(decision)), contrast(decision));

function otherFields({ answer, mistakes }, shown) {
  const wrong = new Set(mistakes.map(({ field }) => field));
  const right = data.fields.flatMap((name, field) => (wrong.has(field) ? [] : `${name} ${FieldEditor.cell(answer[field]) || null}`));
  const hidden = mistakes.filter((each) => !shown.includes(each)).map(describe);
  return [
    hidden.length && element("p", "muted right", `Also wrong: ${hidden.join("; ")}.`),
    right.length && element("p", "muted right", `Right: ${right.join("; ")}.`),
  ];
}

function auditLine(groups) {
  const columns = new Map();
  for (const [column, name] of groups.map((group) => data.groups[group])) {
    if (column !== "sex" && column !== "age_band") columns.set(column, [...(columns.get(column) ?? []), name]);
  }
  return [...columns].map(([column, names]) => `${column}: ${names.join(", ")}`).join("; ");
}

function noteView({ id, person, inputs: [age, sex, visit], groups, quotes }, text) {
  const facts = [person !== id && `patient ${person}`, age && `age ${age}`, sex, visit && `seen ${visit}`];
  const absent = data.private ? "This run is private, so it holds no note text." : "The note was not at hand.";
  return element(
    "div",
    "source",
    element("h3", "", "Note"),
    element("p", "", facts.filter(Boolean).join(", ")),
    ...(text?.parts ?? [element("p", "", absent)]),
    ...(text?.unplaced ?? quotes).map((quote) => element("p", "", "The answer key's evidence: ", element("q", "", quote))),
    element("p", "muted", auditLine(groups)),
  );
}

const describe = ({ field, expected, predicted }) => `${data.fields[field]}: ${predicted} (answer key: ${expected})`;

function chips({ answer, decisions }, shown) {
  if (!answer) return [element("span", "chip bad", data.causes[shown[0].cause][0])];
  const more = shown.length - MOST_CHIPS;
  return [
    ...shown.slice(0, MOST_CHIPS).map((mistake) => element("span", "chip", describe(mistake))),
    more > 0 && element("span", "muted", `+${more}`),
    ...decisions.map((decision) => element("span", "chip bad", decisionName(decision))),
  ];
}

// `shown` are the wrong fields that the filters leave.
function caseView([wrongCase, shown]) {
  const { note, provider, trial, decisions } = wrongCase;
  const who = data.providers[provider] + (data.trials > 1 ? `, trial ${trial}` : "");
  const line = [element("b", "", note.id), element("span", "muted", who), ...chips(wrongCase, shown), corrections?.chip(note)];
  const view = element("details", "case", element("summary", "", ...line.flatMap((part) => [part, " "])));
  view.dataset.name = wrongCase.name;
  view.fill = () => {
    if (!view.open || view.querySelector(".opened")) return;
    const text = note.pieces && noteText(note);
    const fields = [...shown.map((mistake) => mistakeView(mistake, text)), ...decisions.map(decisionView), ...otherFields(wrongCase, shown)];
    view.append(element("div", "opened", element("div", "", ...fields, corrections?.view(note)), noteView(note, text)));
    text?.show(shown[0]);
  };
  view.addEventListener("toggle", view.fill);
  return view;
}
