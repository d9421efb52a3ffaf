// Reaching a word by tap or key, and showing its score. Each text is one stop for Tab.
import { models } from "./data.js";
import { get, wordAt, wordsOf } from "./dom.js";
import { container } from "./list.js";
import { bestLabel } from "./paint.js";

export function focusWord(word, options) {
  const others = word.closest(".text").querySelectorAll("[tabindex]");
  word.tabIndex = 0;
  word.focus(options);
  others.forEach((other) => other !== word && other.removeAttribute("tabindex"));
}

/** The nearest word on the next line (1) or the last (-1). */
function wordOnLine(words, index, step) {
  const from = words[index].getBoundingClientRect();
  const isBeyond = (box, line) => step * (box.top - line.top) > line.height / 2;
  let best, least = Infinity, line;
  for (let word; (word = words[(index += step)]); ) {
    const box = word.getBoundingClientRect();
    if (!isBeyond(box, from)) continue;
    if (isBeyond(box, (line ??= box))) break;
    const distance = Math.abs(box.left - from.left);
    if (distance < least) [best, least] = [word, distance];
  }
  return best;
}

/** Where a key leads from a word, if anywhere. */
export function wordAfterKey(word, key) {
  const text = word.closest(".text");
  const words = wordsOf(text);
  const index = words.indexOf(word);
  const forwards = text.matches(":dir(rtl)") ? -1 : 1;
  const moves = {
    ArrowRight: () => words[index + forwards],
    ArrowLeft: () => words[index - forwards],
    ArrowDown: () => wordOnLine(words, index, 1),
    ArrowUp: () => wordOnLine(words, index, -1),
    Home: () => words[0],
    End: () => words.at(-1),
  };
  return moves[key]?.();
}

function showScore() {
  const tip = get("tip");
  const word = wordAt(document.activeElement);
  tip.hidden = !word;
  if (!word) return;
  const section = word.closest("section");
  const model = models[[...section.parentNode.querySelectorAll("section")].indexOf(section)];
  const label = "l" in word.dataset ? ` ${model.labels[bestLabel(word)].name}` : "";
  tip.textContent = word.title + label;
  const [box] = word.getClientRects();
  const widest = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const left = Math.max(4, Math.min(box.left + (box.width - tip.offsetWidth) / 2, widest));
  tip.style.translate = `${left + scrollX}px ${box.top + scrollY - tip.offsetHeight - 5}px`;
}

function addStops(within) {
  for (const text of within.querySelectorAll(".text")) {
    (text.querySelector("mark span") ?? text.querySelector("span")).tabIndex = 0;
  }
}

export function startWords() {
  addStops(document);
  container.addEventListener("drawn", () => {
    addStops(container);
    showScore();
  });
  addEventListener("focusin", showScore);
  addEventListener("focusout", () => (get("tip").hidden = true));
  addEventListener("resize", showScore);
  document.addEventListener("click", ({ target }) => {
    if (wordAt(target)) focusWord(wordAt(target), { preventScroll: true });
  });
  document.addEventListener("keydown", (event) => {
    if (!wordAt(event.target) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") get("tip").hidden = true;
    const next = !event.defaultPrevented && wordAfterKey(event.target, event.key);
    if (!next) return;
    event.preventDefault();
    focusWord(next);
  });
}
