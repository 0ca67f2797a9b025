// The labelling page. For adjudication, each note also has the abstractors' `opinions`.
(() => {
  "use strict";
  const $ = (id) => document.getElementById(id);
  const page = JSON.parse($("data").textContent), { notes, form } = page;
  const say = (words) => { $("message").textContent = words; };
  const make = (tag, textContent, properties) => Object.assign(document.createElement(tag), { textContent }, properties);
  let at = 0, unkept = false, unsaved = false;

  const work = openWork(page, {
    onUnkept() { unkept = true; $("unkept").hidden = false; },
    onOutsideChange(index) { judge(index); if (index === at) show(at, { focus: false }); else showProgress(); },
  });
  const view = noteView($("note"));
  const editor = FieldEditor.create($("editor"), form, { onChange: (answers) => change({ answers }), onEnd: () => $("next").focus() });

  const entryOf = (index) => work.get(index)
    || { answers: FieldEditor.answersOf(form, notes[index].agreed || {}), spans: [], comment: "", unsure: false };
  const evaluate = (index) => FieldEditor.evaluate(form, entryOf(index).answers, notes[index].inputs.encounter_date);
  const done = [], judge = (index) => { done[index] = Boolean(work.get(index)) && evaluate(index).complete; };
  const countDone = () => done.filter(Boolean).length;

  function change(part) {
    work.set(at, { ...entryOf(at), ...part, at: new Date().toISOString() });
    unsaved = true;
    judge(at);
    say("");
    showProgress();
  }

  function showProgress() {
    const finished = countDone(), unsure = notes.filter((_, index) => work.get(index)?.unsure).length;
    $("bar").value = finished;
    $("progress").textContent = `${finished.toLocaleString("en")} of ${notes.length.toLocaleString("en")} ${page.done}`;
    $("next-unsure").textContent = `Unsure: ${unsure}`;
    $("next-unsure").hidden = !unsure;
    $("next-open").hidden = finished === notes.length;
    $("export").classList.toggle("primary", finished === notes.length);
    $("state").textContent = done[at] ? page.done : work.get(at) ? "unfinished" : `not yet ${page.done}`;
    $("state").className = done[at] ? "done" : "";
  }

  function show(index, { focus = true } = {}) {
    at = index;
    const note = notes[at], entry = entryOf(at), { age, sex, encounter_date: visit } = note.inputs;
    work.store("place", at);
    $("place").value = at + 1;
    $("who").textContent = note.id;
    $("facts").textContent = [note.patient_id !== note.id && `patient ${note.patient_id}`, age !== null && `age ${age}`, sex, visit && `visit ${visit}`]
      .filter(Boolean).join(" · ");
    $("previous").disabled = at === 0;
    $("comment").value = entry.comment;
    $("unsure").checked = entry.unsure;
    view.show(note.text);
    showQuotes();
    find();
    if (note.opinions) showOpinions(note);
    editor.load(entry.answers, visit);
    showProgress();
    $("answers").scrollTop = 0;
    if (!focus) return;
    // On a phone the note is read first, and no keyboard should cover it.
    if (!matchMedia("(pointer: coarse)").matches) editor.focus();
    scrollTo(0, 0);
  }

  function showQuotes(scroll = true) {
    const { spans } = entryOf(at), theirs = (notes[at].opinions || []).flatMap((each) => each.evidence).flatMap(view.placesOf);
    view.mark([...spans, ...theirs], { scroll });
    $("quotes").replaceChildren(...spans.map((span, index) => {
      const item = make("li", "");
      const onclick = () => { change({ spans: spans.filter((_, other) => other !== index) }); showQuotes(false); $("quote").focus(); };
      item.append(make("q", notes[at].text.slice(...span)), make("button", "Remove", { onclick }));
      return item;
    }));
  }

  function showOpinions({ opinions, agreed }) {
    const shown = (value) => value === null ? "(not documented)" : FieldEditor.cell(value);
    const lines = [
      ...form.fields.filter((name) => !Object.hasOwn(agreed, name)).map((name) => [name, ...opinions.map((each) => shown(each.values[name]))]),
      ["Supporting words", ...opinions.map((each) => each.evidence.join(" … "))],
      ["Comment", ...opinions.map((each) => each.comment)],
      ["Unsure", ...opinions.map((each) => each.unsure ? "yes" : "")],
    ];
    $("opinions").replaceChildren(...lines.filter(([, ...cells]) => cells.some(Boolean)).map(([name, ...cells]) => {
      const row = make("tr", "");
      const head = make("th", "", { scope: "row" });
      head.append(...name.split(/(?<=_)/).flatMap((part) => [part, make("wbr", "")]));
      row.append(head, ...cells.map((each) => make("td", each)));
      return row;
    }));
  }

  function take(side) {
    change({ answers: FieldEditor.answersOf(form, notes[at].opinions[side].values) });
    editor.load(entryOf(at).answers, notes[at].inputs.encounter_date);
    if (done[at]) $("next").focus(); else editor.focus();
  }

  function quote() {
    const span = view.chosen(), { spans } = entryOf(at);
    if (!span) return say("First select words in the note, or find them.");
    const overlapping = spans.filter(([start, end]) => start <= span[1] && span[0] <= end), ends = [span, ...overlapping].flat();
    const others = spans.filter((each) => !overlapping.includes(each));
    change({ spans: [...others, [Math.min(...ends), Math.max(...ends)]].sort((a, b) => a[0] - b[0]) });
    getSelection().removeAllRanges();
    showQuotes(false);
    if (done[at]) $("next").focus(); else editor.focus();
  }

  function find(step) { $("found").textContent = view.find($("find").value, step); }

  function seek(wanted) {
    const later = notes.findIndex((_, index) => index > at && wanted(index));
    const index = later < 0 ? notes.findIndex((_, each) => wanted(each)) : later;
    if (index >= 0) show(index);
    return index >= 0;
  }

  function next() {
    say(done[at] ? "" : `Note ${at + 1} is not yet ${page.done}.`);
    if (at + 1 < notes.length) return show(at + 1);
    if (seek((index) => !done[index])) return;
    say(`Every note is ${page.done}. Export the answer key.`);
    $("export").focus();
  }

  function rowOf(index) {
    const note = notes[index], entry = entryOf(index), names = page.columns, earlier = note.row;
    const words = entry.spans.map((span) => note.text.slice(...span).replace(/\s+/g, " "));
    const when = entry.at.replace(/\.\d+/, "");
    const signed = note.opinions
      ? { [names.adjudicated_by]: $("adjudicator").value.trim(), [names.adjudicated_at]: when }
      : { [names.labelled_by]: page.labeller, [names.labelled_at]: when };
    return {
      ...note.inputs, patient_id: note.patient_id, note_id: note.id, ...earlier, ...evaluate(index).values, ...signed,
      [names.evidence]: words.join(" | ") || earlier?.[names.evidence],
      [names.comment]: [earlier?.[names.comment], entry.comment.trim()].filter(Boolean).join(" | "),
      [names.unsure]: entry.unsure ? "yes" : "no",
    };
  }

  function exportKey() {
    const rows = [...page.settled, ...notes.flatMap((_, index) => done[index] ? [rowOf(index)] : [])];
    const open = notes.length - countDone();
    if (!rows.length) return say(`No note is ${page.done} yet.`);
    if (page.agreement) rows[0] = { ...rows[0], [page.columns.agreement]: JSON.stringify({ ...page.agreement, unsettled: open }) };
    const name = `${page.file}${open ? "-partial" : ""}.csv`;
    FieldEditor.download(name, FieldEditor.csv([page.header, ...rows.map((row) => page.header.map((column) => row[column]))]));
    const bias = page.agreement ? " These are the hard notes, so scores without them will be too high." : "";
    say(`Exported ${name}. Rows: ${rows.length}.` + (open ? ` Left out, as not yet ${page.done}: ${open}.${bias}` : ""));
    unsaved &&= open > 0;
  }

  const actions = {
    next, quote, export: exportKey,
    previous: () => show(at - 1),
    "next-open": () => seek((index) => !done[index]),
    "next-unsure": () => seek((index) => work.get(index)?.unsure),
    "take-a": () => take(0),
    "take-b": () => take(1),
    load: () => $("file").click(),
    save() {
      FieldEditor.download(`${page.file}-work.json`, work.save());
      unsaved = false;
      say(`Saved ${page.file}-work.json. “Load work” reads it, on any computer.`);
    },
  };
  for (const [id, action] of Object.entries(actions)) $(id)?.addEventListener("click", action);
  for (const opener of document.querySelectorAll("[data-opens]")) opener.onclick = () => $(opener.dataset.opens).showModal();
  for (const closer of document.querySelectorAll("dialog button")) closer.onclick = () => closer.closest("dialog").close();
  $("adjudicator")?.addEventListener("input", ({ target }) => work.store("adjudicator", target.value));
  if ($("adjudicator")) $("adjudicator").value = work.stored("adjudicator") ?? page.labeller;

  if (!notes.length) return;
  $("quote").onmousedown = (event) => event.preventDefault();  // keeps the selection
  $("comment").oninput = ({ target }) => change({ comment: target.value });
  $("unsure").onchange = ({ target }) => change({ unsure: target.checked });
  $("place").onchange = ({ target }) => show(notes[target.value - 1] ? target.value - 1 : at);
  $("find").oninput = () => find();
  $("find").onkeydown = (event) => { if (event.key === "Enter" && !event.ctrlKey) find(event.shiftKey ? -1 : 1); };
  $("file").onchange = async ({ target }) => {
    if (!target.files.length) return;
    const outcome = work.load(await target.files[0].text());
    target.value = "";
    notes.forEach((_, index) => judge(index));
    show(Math.max(done.indexOf(false), 0));
    say(outcome);
  };
  addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") return editor.focus();
    if (event.key === "Enter" && event.repeat) return event.preventDefault();
    const letter = event.altKey && !event.ctrlKey && !event.metaKey && /^Key(.)$/.exec(event.code)?.[1];
    const target = event.key === "Enter" && (event.ctrlKey || event.metaKey) ? $("next")
      : letter && document.querySelector(`[aria-keyshortcuts="Alt+${letter}"]`);
    if (!target) return;
    event.preventDefault();
    if (target.matches("button, [type=checkbox]")) target.click(); else target.focus();
  });
  addEventListener("beforeunload", (event) => { if (unkept && unsaved) event.preventDefault(); });

  notes.forEach((_, index) => judge(index));
  const place = work.stored("place");
  show(Number.isInteger(place) && notes[place] ? place : 0);
})();
