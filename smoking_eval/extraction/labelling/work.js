// One person's work on one page, kept in the browser and in a file. Neither holds note text or a patient's id.
// An entry is {answers, spans, comment, unsure, at}; `spans` are the offsets of the supporting words.
function openWork(page, listeners) {
  "use strict";
  const { onUnkept, onOutsideChange } = listeners;
  const FORMAT = 1;
  const entries = new Map(), indexOf = new Map(page.notes.map((note, index) => [note.digest, index]));
  const prefix = `smoking-eval:${page.id}:`;

  // A comment or a typed answer may quote the note, so each word that the note has is kept as its place there.
  function hide(typed, text) {
    return typed.split(/([\p{L}\p{N}]+)/u).map((word, at) => {
      const start = at % 2 ? text.search(new RegExp(word.slice(0, 200), "iu")) : -1;
      if (start < 0) return word;
      const exact = text.indexOf(word);
      if (exact >= 0) return [exact, word.length];
      const place = [start, word.length, [...word].map((letter) => +(letter !== letter.toLowerCase())).join("")];
      return reveal([place], text) === word ? place : word;
    });
  }
  const reveal = (parts, text) => parts.map((part) => {
    if (typeof part === "string") return part;
    const [start, length, capitals] = part, word = text.slice(start, start + length);
    return capitals ? [...word].map((letter, at) => +capitals[at] ? letter.toUpperCase() : letter.toLowerCase()).join("") : word;
  }).join("");

  const mapAnswers = (answers, change) => Object.fromEntries(Object.entries(answers).map(([name, each]) => [name, change(each)]));

  function pack(index) {
    const entry = entries.get(index), { text } = page.notes[index];
    const answers = mapAnswers(entry.answers, (each) => typeof each === "string" ? { words: hide(each, text) } : each);
    return { ...entry, answers, comment: hide(entry.comment, text) };
  }

  // Throws for anything that `pack` did not write.
  function unpack(packed, index) {
    const { text } = page.notes[index];
    return {
      answers: mapAnswers(packed.answers, (each) => each?.words ? reveal(each.words, text) : each),
      spans: packed.spans.map(([start, end]) => [Number(start), Number(end)]),
      comment: reveal(packed.comment, text),
      unsure: packed.unsure === true,
      at: new Date(packed.at).toISOString(),
    };
  }

  function store(name, value) {
    try { localStorage.setItem(prefix + name, JSON.stringify(value)); } catch { onUnkept(); }
  }
  function stored(name) {
    try { return JSON.parse(localStorage.getItem(prefix + name)); } catch { return null; }
  }
  function restore(index) {
    const packed = stored(index);
    try { if (packed) entries.set(index, unpack(packed, index)); } catch { /* damaged: the note shows as still to do */ }
  }
  function set(index, entry) {
    entries.set(index, entry);
    store(index, pack(index));
  }

  // Each note has an item of its own, so that two tabs do not overwrite each other's work.
  page.notes.forEach((_, index) => restore(index));
  addEventListener("storage", ({ key }) => {
    const index = key?.startsWith(prefix) ? Number(key.slice(prefix.length)) : NaN;
    if (page.notes[index]) { restore(index); onOutsideChange(index); }
  });

  function save() {
    const notes = Object.fromEntries([...entries.keys()].map((index) => [page.notes[index].digest, pack(index)]));
    return JSON.stringify({ format: FORMAT, purpose: page.purpose, labeller: page.labeller, notes });
  }

  // Returns what to tell the person. Nothing changes unless the whole file can be read.
  function load(text) {
    let file, found;
    try {
      file = JSON.parse(text);
      if (file.format > FORMAT) return "Not loaded: a later release saved this file.";
      found = Object.entries(file.notes).filter(([digest]) => indexOf.has(digest))
        .map(([digest, packed]) => [indexOf.get(digest), unpack(packed, indexOf.get(digest))]);
    } catch {
      return "Not loaded: this is not a file that “Save work” wrote.";
    }
    if (file.labeller !== page.labeller) return `Not loaded: this is the work of ${file.labeller || "an adjudicator"}.`;
    if (file.purpose !== page.purpose) return "Not loaded: this work is for another task.";
    const newer = found.filter(([index, entry]) => !(entries.get(index)?.at > entry.at));
    for (const [index, entry] of newer) set(index, entry);
    const older = found.length - newer.length, strangers = Object.keys(file.notes).length - found.length;
    return `Notes loaded: ${newer.length}.` + (older ? ` Kept as they are, having newer answers here: ${older}.` : "")
      + (strangers ? ` Not on this page: ${strangers}.` : "");
  }

  return { get: (index) => entries.get(index), set, save, load, store, stored };
}
