// A reviewer's corrections to the answer key, and the whole corrected file.
const corrections = data.answer_key && (() => {
  const { id, file, form, rests_on: restsOn, free_text: freeText, log } = data.answer_key;
  const columns = new Map(data.answer_key.columns), rows = new Map(data.ids.map((name, row) => [name, row]));
  const { cell } = FieldEditor, storageName = `smoking-eval-corrections-${id}`;
  const made = new Map();  // row -> the fields that changed, with their new values
  let storageWorks = true, downloaded = true;

  // Free text may quote the note, so such a correction stays out of the browser's storage.
  const canStore = (changes) => Object.entries(changes).every(([name, value]) => value === null || !freeText.includes(name));
  const atRisk = () => [...made.values()].filter((changes) => !storageWorks || !canStore(changes)).length;
  const keyOf = (row) => Object.fromEntries(form.fields.map((name) => [name, columns.get(name)[row]]));
  const described = (row, changes) => Object.entries(changes)
    .map(([name, value]) => `${name} from ${cell(keyOf(row)[name]) || "null"} to ${cell(value) || "null"}`).join("; ");

  function useStorage(action) {
    try { action(); } catch { storageWorks = false; }
  }

  // Each row has an item of its own, so that two open tabs never overwrite each other.
  function restore() {
    for (const [row, changes] of made) if (canStore(changes)) made.delete(row);
    useStorage(() => {
      for (const [name, changes] of Object.entries({ ...localStorage })) {
        if (name.startsWith(`${storageName}:`)) made.set(Number(name.split(":")[1]), JSON.parse(changes));
      }
    });
    paint();
  }

  function set(row, changes) {
    if (changes) made.set(row, changes); else made.delete(row);
    const name = `${storageName}:${row}`;
    useStorage(() => (changes && canStore(changes) ? localStorage.setItem(name, JSON.stringify(changes)) : localStorage.removeItem(name)));
    downloaded = false;
    paint();
  }

  function paint() {
    byId("corrections").hidden = !made.size;
    byId("corrected").textContent = `${count(made.size, data.unit)} corrected`;
    const why = storageWorks ? "free text is never stored in the browser" : "this browser stores nothing";
    byId("unkept").textContent = atRisk() ? `Download before you leave: ${why}, so a reload loses ${count(atRisk(), "correction")}.` : "";
    for (const view of document.querySelectorAll(".correction, .corrected")) view.paint();
  }

  function csv() {
    const header = [...new Set([...columns.keys(), log])];
    return FieldEditor.csv([header, ...data.ids.map((_, row) => {
      const cells = new Map(header.map((name) => [name, columns.get(name)?.[row]])), changes = made.get(row);
      if (changes) {
        for (const [name, value] of Object.entries(changes)) cells.set(name, value);
        for (const [name, fields] of restsOn) if (fields.some((field) => Object.hasOwn(changes, field))) cells.set(name, null);
        cells.set(log, [cells.get(log), described(row, changes)].filter(Boolean).join(" | "));
      }
      return header.map((name) => cells.get(name));
    })]);
  }

  function edit(view, row, visit) {
    const box = element("div"), preview = element("p", "muted");
    let changes = {};
    const save = button("main save", "Save the correction", () => close(() => set(row, changes)));
    const close = (action) => { view.editing = false; action(); view.querySelector("button").focus(); };
    function onChange(answers) {
      const { values, complete } = FieldEditor.evaluate(form, answers, visit), old = keyOf(row);
      changes = Object.fromEntries(form.fields.filter((name) => complete && cell(values[name]) !== cell(old[name])).map((name) => [name, values[name]]));
      save.disabled = !Object.keys(changes).length;
      preview.textContent = !complete ? "Answer each question to save." : save.disabled ? "This is what the answer key has." : `Changes ${described(row, changes)}.`;
    }
    const editor = FieldEditor.create(box, form, { onChange, onEnd: () => save.focus() });
    const answers = FieldEditor.answersOf(form, { ...keyOf(row), ...made.get(row) });
    view.editing = true;
    view.replaceChildren(element("h3", "", "The right values"), box, preview, element("div", "bar", save, button("", "Cancel", () => close(view.paint))));
    editor.load(answers, visit);
    onChange(answers);
    editor.focus();
  }

  function painted(view, paintView) {
    view.paint = paintView;
    paintView();
    return view;
  }

  byId("file").textContent = file;
  byId("download").onclick = () => { FieldEditor.download(file, csv()); downloaded = true; };
  addEventListener("beforeunload", (event) => { if (!downloaded && atRisk()) event.preventDefault(); });
  addEventListener("storage", restore);
  restore();

  return {
    chip(note) {
      const view = element("span", "chip good corrected", "answer key corrected");
      return painted(view, () => { view.hidden = !made.has(rows.get(note.id)); });
    },
    view(note) {
      const row = rows.get(note.id), view = element("div", "correction");
      return painted(view, () => {
        if (view.editing) return;
        const changes = made.get(row), open = button("edit", changes ? "Edit the correction" : "The answer key is wrong", () => edit(view, row, note.inputs[2]));
        view.replaceChildren(
          changes ? element("p", "good", `Corrected: ${described(row, changes)}.`) : "",
          element("div", "bar", open, changes && button("undo", "Undo", () => set(row, null))),
        );
      });
    },
  };
})();
