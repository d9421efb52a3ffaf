// Drawing a record's marks again, in the shape that markup.py gave them.
import { NONE, applying, flagsWords, models, penalties } from "./data.js";
import { element, wordsOf } from "./dom.js";

export function chip(label, model) {
  const { name, hue } = model.labels[label] ?? { name: model.none };
  const style = label === NONE ? "--c:0" : `--h:${hue}`;
  return element("bdi", { className: "chip", style }, name || "span");
}

/** The label for which a shaded word scores highest. */
export const bestLabel = (word) => Number(word.dataset.l ?? 0);

/** [start, end, label] for each stretch of one label. Words of no label are null. */
export function runsOf(labels, beginsAt = () => false) {
  const runs = [];
  labels.forEach((label, index) => {
    if (label === null) return;
    if (label === labels[index - 1] && !beginsAt(index)) runs.at(-1)[1]++;
    else runs.push([index, index + 1, label]);
  });
  return runs;
}

const range = new Range();

export function drawRuns(text, runs, model) {
  const words = wordsOf(text);
  if (model.kind === "tags") {
    for (const [index, , label] of runs) {
      words[index].style.setProperty("--h", model.labels[label].hue);
      words[index].querySelector("small").textContent = model.labels[label].name;
    }
    return;
  }
  for (const mark of text.querySelectorAll("mark:not(.hit)")) {
    mark.querySelector("small")?.remove();
    mark.replaceWith(...mark.childNodes);
  }
  let last = model.labels.length === 1 ? 0 : null;
  for (const [start, end, label] of runs) {
    const { name, hue } = model.labels[label];
    const className = flagsWords(model) ? "flag" : "entity";
    const mark = element("mark", { className, style: `--h:${hue}` });
    range.setStartBefore(words[start]);
    range.setEndAfter(words[end - 1]);
    range.surroundContents(mark);
    if (!flagsWords(model)) mark.append(element("small", {}, name));
    else if (label !== last) mark.dataset.name = name;
    last = label;
  }
}

function drawVerdict(verdict, result, model, threshold) {
  const given = applying(result, model, threshold);
  const top = result.byWords || !given.length ? "top " : "";
  const rows = (given.length ? given : [[NONE, 0, result.labels[0][2]]]).map(([label, , score]) => {
    const shown = element("small", {}, top + score.toFixed(2));
    return element("div", { className: "given" }, chip(label, model), " ", shown);
  });
  verdict.querySelectorAll(".given").forEach((row) => row.remove());
  verdict.prepend(...rows);
  for (const [part, wrong] of Object.entries(penalties(result, model, threshold))) {
    const tick = verdict.querySelector(`.of-${part}`);
    if (!tick) continue;
    tick.className = `of-${part} ${wrong ? "wrong" : "right"}`;
    tick.firstChild.replaceData(0, 1, wrong ? "✗" : "✓");
  }
}

export function drawAtThreshold(article, record, threshold) {
  const sections = article.querySelectorAll("section");
  record.results.forEach((result, index) => {
    const model = models[index];
    if (!flagsWords(model)) return;
    const text = sections[index].querySelector(".text");
    const labelOf = (word) => (parseFloat(word.title) >= threshold ? bestLabel(word) : null);
    drawRuns(text, runsOf(wordsOf(text).map(labelOf)), model);
    drawVerdict(sections[index].querySelector(".verdict"), result, model, threshold);
  });
}
