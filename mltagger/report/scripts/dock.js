// The bar at the foot of the review page: the current record's labels, and progress.
import { NONE, flagsWords, page, records } from "./data.js";
import { counted, element, get } from "./dom.js";
import { edited } from "./edits.js";
import { chip } from "./paint.js";
import { work } from "./work.js";

const MOST_BUTTONS = 12;
const everyLabel = edited.labels.map((_, label) => label);
const option = (label) => new Option(edited.labels[label].name, label);

/** The labels that have a button, in the order of their keys. The others are in a menu. */
export function offered(record, chosen) {
  if (everyLabel.length <= MOST_BUTTONS) return everyLabel;
  const likely = record.likely ?? record.results[0].labels.map(([label]) => label);
  return [...new Set([...likely.slice(0, 8), ...chosen])];
}

function labelButton(label, key, isOn) {
  const hint = key <= 9 ? element("kbd", { ariaHidden: true }, key) : "";
  const button = element("button", { value: label, ariaPressed: isOn }, hint, chip(label, edited));
  if (key <= 9) button.ariaKeyShortcuts = key;
  return button;
}

/** `chosen` are the text's labels or, where only words have labels, the pen's. */
export function drawDock(record, chosen, pen) {
  const buttons = (record ? offered(record, chosen) : []).map((label, place) =>
    labelButton(label, place + 1, chosen.includes(label)),
  );
  if (record && flagsWords(edited) && page.review.mayHaveNone) {
    buttons.push(labelButton(NONE, 0, !chosen.length));
  }
  get("labels").replaceChildren(...buttons);
  const pressed = buttons.find((button) => button.ariaPressed === "true");
  if (pressed) get("choices").scrollLeft = pressed.offsetLeft - get("choices").clientWidth / 3;
  get("pen-choice").hidden = chosen.length < 2;
  get("pen").replaceChildren(...chosen.map(option));
  get("pen").value = pen;

  const edits = Object.values(work.edits);
  const accepted = edits.filter((edit) => edit.accepted).length;
  const begun = edits.length > accepted ? `, ${counted(edits.length - accepted)} begun` : "";
  get("progress").textContent = `${counted(accepted)} of ${counted(records.length)} accepted${begun}`;
  get("download").disabled = !edits.length;
  get("undo").disabled = !work.undos.length;
  for (const id of ["accept", "skip", "clear", "other-label"]) get(id).disabled = !record;
}

export function startDock() {
  get("other-label").append(...everyLabel.map(option));
  get("other-label").hidden = everyLabel.length <= MOST_BUTTONS;
  get("clear").hidden = edited.kind === "tags";
}
