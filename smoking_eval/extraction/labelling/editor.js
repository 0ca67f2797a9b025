// The editor of one note's fields. It needs editor.css and a `Form` (form.py) as JSON, and touches no storage.
//
//   FieldEditor.create(element, form, {onChange(answers), onEnd()}) -> {load(answers, visit), focus()}
//   FieldEditor.evaluate(form, answers, visit) -> {values, complete, asked, problems}
//   FieldEditor.answersOf(form, values) -> answers, to start from a row of an answer key
//   FieldEditor.cell(value), FieldEditor.csv(rows) -> text that --gold reads and no spreadsheet runs
//   FieldEditor.download(name, text)
//
// `answers` has what was typed or chosen, by field: null is "not documented", and absent is "not yet answered".
// `values` has every field once `complete`. `visit` is the note's date, YYYY-MM-DD, or null.
const FieldEditor = (() => {
  "use strict";
  const NULL_CAPTION = "Not documented";
  const HINTS = { date: "YYYY, YYYY-MM or YYYY-MM-DD", list: "one; another", integer: "whole number", number: "number" };
  // With no prototype, as a field may be called "constructor".
  const record = (from) => Object.assign(Object.create(null), from);
  class Problem extends Error {}
  const refuse = (why) => { throw new Problem(why); };

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function parseNumber(text, question) {
    const unit = (question.unit || "").toLowerCase();
    if (unit && text.toLowerCase().endsWith(unit)) text = text.slice(0, -unit.length).trim();
    if (text.includes(",")) refuse("Write a point for decimals, and no commas.");
    const number = Number(text) + 0;
    if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(text) || !Number.isFinite(number)) refuse("Write one number.");
    if (question.type === "integer" && !Number.isSafeInteger(number)) refuse("Write a whole number.");
    if (number < question.least) refuse(`It cannot be below ${question.least}.`);
    if (number > question.most) refuse(`It cannot be above ${question.most}.`);
    return number;
  }

  function parseDate(text, [first, last]) {
    const match = /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?$/.exec(text) || refuse(`Write ${HINTS.date}.`);
    const parts = match.slice(1).filter(Boolean).map(Number);
    const [year, month = 1, day = 1] = parts;
    if (year < first || year > last) refuse(`The year must be from ${first} to ${last}.`);
    const date = new Date(Date.UTC(year, month - 1, day));
    if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) refuse("The calendar has no such date.");
    const serial = (date - Date.UTC(1899, 11, 30)) / 864e5;
    if (parts.length === 3 && serial >= first && serial <= last) refuse("This day reads as a spreadsheet's year; give the month.");
    return parts.map((part) => String(part).padStart(2, "0")).join("-");
  }

  function parseText(text, limits) {
    if (limits.null_words.includes(text.toLowerCase())) refuse(`That means no value; choose “${NULL_CAPTION}”.`);
    if (/^(#[A-Z/0]+[!?]|#{3,})$/.test(text)) refuse("That reads as a spreadsheet's error.");
    if (text.length > limits.longest_text) refuse(`Write at most ${limits.longest_text} characters.`);
    return text;
  }

  function parse(answer, question, limits) {
    if (answer === null) return question.nullable ? null : refuse("This needs a value.");
    const options = optionsOf(question);
    if (options) {
      const chosen = question.type === "list" ? [answer].flat() : [answer];
      if (!chosen.every((each) => options.includes(each))) refuse("Choose one of these.");
      return question.type === "list" ? chosen : answer;
    }
    const text = String(answer).replace(/[²³¹⁰-⁹]/g, "^").normalize("NFKC")
      .replace(/[\u200b\u200e\u200f\u2060\ufeff]/g, "").replace(/[\s\x00-\x1f\x85]+/g, " ").trim();
    if (!text) refuse(`Write a value, or choose “${NULL_CAPTION}”.`);
    if (question.type === "date") return parseDate(text, limits.years);
    if (question.type === "text") return parseText(text, limits);
    if (question.type !== "list") return parseNumber(text.replace("−", "-"), question);
    const items = itemsOf(text).map((item) => item.trim()).filter(Boolean);
    if (!items.length || items.length > limits.most_items) refuse(`Write from 1 to ${limits.most_items} items.`);
    return items.map((item) => parseText(item, limits));
  }

  function itemsOf(text) {
    if (!/^\[".*"\]$/.test(text)) return text.split(";");
    try { return JSON.parse(text).map(String); } catch { return refuse("Separate the items with semicolons."); }
  }

  const optionsOf = (question) => question.type === "boolean" ? [true, false] : question.values?.length ? question.values : null;
  const holds = (when, values) => Object.entries(when || {}).every(([name, allowed]) =>
    name in values && (allowed === "given" ? values[name] !== null : allowed.includes(values[name])));

  function derive(rule, values) {
    const from = (rule.of || []).map((name) => values[name]);
    if (rule.how === "precision") return ["year", "month", "day"][from[0].split("-").length - 1];
    if (rule.how !== "mean") return rule.value ?? null;
    const mean = from.reduce((sum, each) => sum + each) / from.length;
    if (from.length === 1) return mean;
    // Python rounds an exact half to the even digit.
    return (mean * 8) % 2 === 1 ? 2 * Math.round(mean * 50) / 100 : Number(mean.toFixed(2));
  }

  function evaluate(form, given, visit) {
    const answers = record(given), values = record(), problems = record(), asked = [];
    for (const question of form.questions) {
      const { name } = question;
      if (!holds(question.when, values)) continue;
      asked.push(name);
      if (!(name in answers)) continue;
      try {
        const value = parse(answers[name], question, form.limits);
        if (question.above && value <= values[question.above]) refuse(`It must be above ${values[question.above]}.`);
        if (question.by_visit && value && visit && value > visit) refuse(`That is after the visit, ${visit}.`);
        values[name] = value;
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        problems[name] = error.message;
      }
    }
    const complete = asked.every((name) => name in values), stated = record(values);
    for (const name of complete ? form.fields.filter((each) => !(each in stated)) : []) {
      const rule = form.derived.find((each) => each.name === name && holds(each.when, stated));
      values[name] = rule ? derive(rule, stated) : null;
    }
    return { values, complete, asked, problems };
  }

  function answersOf(form, values) {
    const answers = record();
    for (const question of form.questions.filter((each) => Object.hasOwn(values, each.name))) {
      const value = values[question.name], options = optionsOf(question);
      // What a question does not offer was derived, and is no answer to it.
      if (value === null ? !question.nullable : options && ![value].flat().every((each) => options.includes(each))) continue;
      answers[question.name] = value === null || options ? value : cell(value);
    }
    const { asked } = evaluate(form, answers, null);
    const whole = form.fields.every((name) => Object.hasOwn(values, name));
    return whole ? record(Object.fromEntries(Object.entries(answers).filter(([name]) => asked.includes(name)))) : answers;
  }

  function cell(value) {
    if (!Array.isArray(value)) return String(value ?? "");
    return /[;|[\]]/.test(value.join("")) ? JSON.stringify(value) : value.join("; ");
  }

  function csv(rows) {
    const written = (value) => {
      let text = cell(value);
      if (typeof value !== "number" && /^(\s*[=+\-@]|[\t\r])/.test(text)) text = "'" + text;
      return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    };
    const text = rows.map((row) => row.map(written).join(",") + "\r\n").join("");
    // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    return /[^\x00-\x7f]/.test(text) ? "\ufeff" + text : text;
  }

  function download(name, text) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }

  let editors = 0;

  function create(element, form, { onChange = () => {}, onEnd = () => {} } = {}) {
    const prefix = `field-editor-${editors++}`;
    let answers = record(), visit = null;
    const rows = form.questions.map(rowOf), derived = make("p", { className: "derived" });
    element.classList.add("field-editor");
    element.replaceChildren(...rows.map((row) => row.box), derived);

    function rowOf(question) {
      const { name } = question, options = optionsOf(question), several = question.type === "list";
      const problem = make("p", { className: "problem", id: `${prefix}-${name}-problem`, ariaLive: "polite" });
      const typed = options ? null : make("input", {
        type: "text", name, ariaLabel: name, placeholder: question.unit || HINTS[question.type] || "",
        autocomplete: "off", spellcheck: false,  // either would hand the text to the browser or its maker
      });
      const choices = [...(options || []), ...(question.nullable ? [null] : [])].map((value, at) => {
        const type = options && !several ? "radio" : "checkbox";
        const input = make("input", { type, name: `${prefix}-${name}`, value: cell(value) });
        const digit = !options ? "" : value === null ? "0" : at < 9 ? String(at + 1) : "";
        const caption = value === null ? NULL_CAPTION : record(question.captions)[value] ?? (value === true ? "Yes" : value === false ? "No" : value);
        input.addEventListener("change", () => choose(value, input.checked));
        if (typed) input.tabIndex = -1;  // Enter in the empty box does the same
        return { value, input, digit, label: make("label", {}, input, digit ? make("kbd", { ariaHidden: "true" }, digit) : "", caption) };
      });
      const box = make("fieldset", {},
        make("legend", {}, question.text || name.replaceAll("_", " "), " ", make("code", {}, name)),
        make("div", { className: "choices" }, typed || "", ...choices.map((choice) => choice.label)), problem);
      box.dataset.field = name;
      const row = { name, box, typed, choices, problem };

      function choose(value, on) {
        if (!several || value === null) return set(name, on ? value : undefined);
        const chosen = options.filter((each) => each === value ? on : [answers[name]].flat().includes(each));
        set(name, chosen.length ? chosen : undefined);
      }
      typed?.setAttribute("aria-describedby", problem.id);
      typed?.addEventListener("input", () => set(name, typed.value || undefined));
      box.addEventListener("keydown", (event) => {
        if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
        const choice = choices.find((each) => each.digit === event.key);
        if (!choice && event.key !== "Enter") return;
        event.preventDefault();
        if (event.repeat) return;  // a key that is held down must not answer the next question too
        if (choice) choose(choice.value, !several || !choice.input.checked);
        else if (typed && !typed.value.trim() && question.nullable) set(name, null);
        if (!choice || !several || choice.value === null) advance(row);
      });
      return row;
    }

    function set(name, answer) {
      if (answer === undefined) delete answers[name]; else answers[name] = answer;
      paint();
      onChange(record(answers));
    }

    function paint() {
      const { values, complete, asked, problems } = evaluate(form, answers, visit);
      for (const { name, box, typed, choices, problem } of rows) {
        box.hidden = !asked.includes(name);
        box.className = name in problems ? "wrong" : name in values ? "answered" : "";
        problem.textContent = problems[name] || "";
        if (typed && typed.value !== (answers[name] ?? "")) typed.value = answers[name] ?? "";
        typed?.setAttribute("aria-invalid", name in problems);
        for (const { value, input } of choices) input.checked = [answers[name]].flat().includes(value);
      }
      const others = complete ? form.fields.filter((name) => !asked.includes(name) && values[name] !== null) : [];
      derived.textContent = others.length ? `Follows: ${others.map((name) => `${name} ${cell(values[name])}`).join(" · ")}` : "";
    }

    const enter = (row) => (row.typed || (row.choices.find((each) => each.input.checked) || row.choices[0]).input).focus();

    function advance(row) {
      if (row.box.className !== "answered") return row.box.classList.add("refused");
      const next = rows.slice(rows.indexOf(row) + 1).find((each) => !each.box.hidden);
      if (next) enter(next); else onEnd();
    }

    paint();
    return {
      load(given, date = null) { answers = record(given); visit = date; paint(); },
      focus() { enter(rows.find((row) => !row.box.hidden && row.box.className !== "answered") || rows[0]); },
    };
  }

  return { create, evaluate, answersOf, cell, csv, download };
})();
