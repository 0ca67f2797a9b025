// A note with its evidence marked, which can move to the evidence for one field.
const READ = 1, QUOTED = 2, HERE = 4;
const MARKS = [[QUOTED, "quoted", "quoted by the answer key"], [READ, "read", "read by the parser"], [HERE, "here", "likeliest place for the field"]];

function marked(text, marks) {
  const names = MARKS.filter(([kind]) => marks & kind).map(([, name]) => name);
  return marks ? element("mark", names.join(" "), text) : text;
}

// People retype a quote without its line breaks and capitals.
const literal = (words) => words.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+");
const whole = (words) => `(?<!\\w|\\d\\.)${literal(words)}(?!\\w|\\.\\d)`;
const matches = (text, pattern) => (pattern ? [...text.matchAll(new RegExp(pattern, "gi"))] : []).map((each) => [each.index, each.index + each[0].length]);

function placesOf(text, quote) {
  const words = quote.slice(0, 2000), places = matches(text, whole(words));
  return places.length ? places : matches(text, literal(words));
}

// A date is sought by its year, and a range or a list by each of its parts.
function valuePattern(shown) {
  const parts = shown.replace(/\b(\d{4})-\d\d(-\d\d)?/g, "$1").split(/ to |[;,] /).map((part) => part.replace(/^[["']+|[\]"']+$/g, "").trim());
  return parts.filter((part) => part && !["null", "no answer", "true", "false"].includes(part)).map(whole).join("|");
}

// The evidence that best fits the field or, where none does, the words of the note that do.
function placeOfField(text, evidence, { field, expected, predicted }) {
  const clues = [[valuePattern(expected), 3], [data.cues[field], 2], [valuePattern(predicted), 1]];
  const hits = clues.map(([pattern, weight]) => [matches(text, pattern), weight]);
  const fit = ([start, end]) => hits.reduce((sum, [places, weight]) => sum + weight * places.some(([from, to]) => from < end && to > start), 0);
  const best = (spans, score) => spans.map((span) => [span, score(span)]).filter(([, each]) => each).sort((a, b) => b[1] - a[1])[0]?.[0];
  const nearby = ([start, end]) => fit([start, end]) + fit([start - 40, end + 40]);
  return best(evidence, fit) ?? best(hits.flatMap(([places]) => places.slice(0, 200)), nearby);
}

function noteText({ pieces, quotes }) {
  const text = pieces.join(""), read = [], places = quotes.map((quote) => placesOf(text, quote));
  pieces.reduce((start, piece, index) => {
    if (index % 2) read.push([start, start + piece.length]);
    return start + piece.length;
  }, 0);
  const quoted = places.flat(), box = element("pre", "note"), legend = element("p", "muted");
  box.tabIndex = 0;

  function show(mistake) {
    const here = mistake && placeOfField(text, [...quoted, ...read], mistake);
    const marks = new Uint8Array(text.length);
    const kinds = new Map([[QUOTED, quoted], [READ, read], [HERE, here ? [here] : []]]);
    for (const [kind, spans] of kinds) for (const [start, end] of spans) for (let at = start; at < end; at++) marks[at] |= kind;
    box.replaceChildren();
    for (let start = 0, end = 1; start < text.length; end++) {
      if (marks[end] === marks[start]) continue;
      box.append(marked(text.slice(start, end), marks[start]));
      start = end;
    }
    legend.replaceChildren(...MARKS.filter(([kind]) => kinds.get(kind).length).flatMap(([kind, , meaning]) => (
      [marked(kind === HERE ? `likeliest place for ${data.fields[mistake.field]}` : meaning, kind), " \u2003"]
    )));
    if (data.quotes_evidence && !read.length && !quoted.length) legend.append("No evidence was found in this note.");
    const first = box.querySelector(".here") ?? box.querySelector(".quoted") ?? box.querySelector("mark");
    if (first) box.scrollTop = first.offsetTop - box.clientHeight / 3;
  }

  const repeated = quotes.flatMap((quote, index) => (places[index].length > 1
    ? element("p", "muted", element("q", "", quote), ` occurs ${places[index].length} times; check whom each is about.`) : []));
  return { box, show, parts: [box, legend, ...repeated], unplaced: quotes.filter((_, index) => !places[index].length) };
}
