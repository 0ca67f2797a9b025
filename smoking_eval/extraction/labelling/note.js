// A note's text, with its supporting words and the matches of a search marked. The text only ever becomes text nodes.
function noteView(element) {
  "use strict";
  const MOST_MATCHES = 500;
  let text = "", spans = [], matches = [], current = 0;

  function paint() {
    const marked = [...spans.map((span) => [span, "quoted"]), ...matches.map((span, at) => [span, at === current ? "found current" : "found"])];
    const edges = [...new Set([0, text.length, ...marked.flatMap(([span]) => span)])].sort((a, b) => a - b);
    element.replaceChildren(...edges.slice(1).map((end, at) => {
      const kinds = marked.filter(([span]) => span[0] <= edges[at] && end <= span[1]).map(([, kind]) => kind);
      const textContent = text.slice(edges[at], end);
      return kinds.length ? Object.assign(document.createElement("mark"), { className: kinds.join(" "), textContent }) : textContent;
    }));
  }

  function scrollTo(selector) {
    const mark = element.querySelector(selector);
    if (mark) element.scrollTop = mark.offsetTop - element.clientHeight / 3;
  }

  function placesOf(words) {
    const pattern = words.trim().slice(0, 2000).split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+");
    const found = pattern ? [...text.matchAll(new RegExp(pattern, "gi"))].slice(0, MOST_MATCHES) : [];
    return found.map((match) => [match.index, match.index + match[0].length]);
  }

  function offsetOf(node, offset) {
    const range = new Range();
    range.selectNodeContents(element);
    const side = range.comparePoint(node, offset);
    if (side) return side < 0 ? 0 : text.length;
    range.setEnd(node, offset);
    return range.toString().length;
  }

  function sentenceAround([start, end]) {
    while (start > 0 && text[start - 1] !== "\n" && !/[.!?] /.test(text.slice(start - 1, start + 1))) start--;
    while (end < text.length && text[end] !== "\n" && !/[.!?] /.test(text.slice(end - 1, end + 1))) end++;
    return [start, end];
  }

  return {
    show(shown) { text = shown; spans = []; matches = []; element.scrollTop = 0; },
    mark(marked, { scroll = false } = {}) { spans = marked; paint(); if (scroll) scrollTo(".quoted"); },
    placesOf,
    // Returns "2 of 5". `step` moves from the present match; 0 starts again.
    find(words, step = 0) {
      matches = placesOf(words);
      current = step && matches.length ? (current + step + matches.length) % matches.length : 0;
      paint();
      scrollTo(".current");
      return matches.length ? `${current + 1} of ${matches.length}` : words.trim() ? "none" : "";
    },
    // What is selected in the note or, for the keyboard, the sentence of the present match.
    chosen() {
      const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
      let [start, end] = range ? [offsetOf(range.startContainer, range.startOffset), offsetOf(range.endContainer, range.endOffset)] : [0, 0];
      if (start === end && matches.length) [start, end] = sentenceAround(matches[current]);
      const words = text.slice(start, end);
      return words.trim() ? [start + words.length - words.trimStart().length, start + words.trimEnd().length] : null;
    },
  };
}
