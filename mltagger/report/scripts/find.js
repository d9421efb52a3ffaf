// Finding a text in the records, whatever its case, spacing and kind of apostrophe.
import { element } from "./dom.js";

const UNSEEN = "\\u200b\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069\\ufeff";

/** null for a blank query. `gap` is how often space may stand between its words. */
export function patternOf(query, gap = "+") {
  const words = query.split(new RegExp(`[\\s${UNSEEN}]+`)).filter(Boolean);
  if (!words.length) return null;
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/['’]/g, "['’]");
  const source = words.map(literal).join(`[\\s${UNSEEN}]${gap}`);
  const forms = new Set([source, source.normalize("NFC"), source.normalize("NFD")]);
  return new RegExp([...forms].join("|"), "giu");
}

/** Marks what matches in a drawn text. A hit may cross words, so each piece is marked alone. */
export function markHits(text, pattern, wholeWords) {
  const pieces = [];
  let whole = "";
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    if (node.parentNode.localName === "small") continue;
    pieces.push({ node, start: whole.length });
    whole += node.data;
  }
  const edges = new Set([...pieces.map(({ start }) => start), whole.length]);
  const hits = [...whole.matchAll(pattern)]
    .map((match) => [match.index, match.index + match[0].length])
    .filter(([from, to]) => !wholeWords || (edges.has(from) && edges.has(to)));

  // From the end, so that splitting a piece leaves the offsets before it true.
  let last = pieces.length - 1;
  for (const [from, to] of hits.reverse()) {
    while (pieces[last].start >= to) last--;
    for (; ; last--) {
      const { node, start } = pieces[last];
      if (to - start < node.length) node.splitText(to - start);
      const hit = from > start ? node.splitText(from - start) : node;
      const mark = element("mark", { className: "hit" });
      hit.replaceWith(mark);
      mark.append(hit);
      if (start <= from) break;
    }
  }
}
