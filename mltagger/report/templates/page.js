"use strict";
(() => {
  const get = (id) => document.getElementById(id);
  const records = [...document.querySelectorAll("noscript.record")].map((element) => ({
    html: element.textContent,
    score: Number(element.dataset.score),
    badness: Number(element.dataset.badness),
  }));
  // Long documents get fewer to a page, so that the slider stays quick.
  const size = records.reduce((sum, record) => sum + record.html.length, 1);
  const perPage = Math.max(5, Math.min(100, Math.round((500000 * records.length) / size)));
  const orders = {
    input: () => 0,
    high: (a, b) => b.score - a.score,
    low: (a, b) => a.score - b.score,
    wrong: (a, b) => b.badness - a.badness,
  };
  const slider = get("threshold");
  let chosen = records, first = 0, threshold = null; // null: as the model flagged them

  const entities = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&amp;": "&" };
  function textOf(record) {
    record.text ??= record.html
      .match(/<p[ >].*?<\/p>/s)[0]
      .replace(/<small.*?<\/small>/gs, "")
      .replaceAll("<br>", " ")
      .replace(/<[^>]*>/g, "")
      .replace(/&[^;]*;/g, (entity) => entities[entity])
      .toLowerCase();
    return record.text;
  }

  function choose() {
    const wanted = get("search").value.trim().toLowerCase();
    chosen = records.filter((record) => !wanted || textOf(record).includes(wanted));
    chosen.sort(orders[get("sort").value]);
    turnTo(0);
  }

  function turnTo(start) {
    first = start;
    const page = chosen.slice(first, first + perPage), end = first + page.length;
    get("records").innerHTML = page.map((record) => record.html).join("");
    const [from, to, all] = [first + 1, end, chosen.length].map((n) => n.toLocaleString("en"));
    get("position").textContent = page.length ? `${from}–${to} of ${all}` : "No records";
    get("previous").disabled = first === 0;
    get("next").disabled = end >= chosen.length;
    flag();
    const hiddenAbove = get("records").getBoundingClientRect().top - get("controls").offsetHeight;
    if (hiddenAbove < 0) scrollBy(0, hiddenAbove);
  }

  function flag() {
    if (!slider) return;
    get("level").textContent = Number(slider.value).toFixed(2);
    get("reset").disabled = threshold === null;
    if (threshold === null) return;
    for (const word of get("records").querySelectorAll(".shaded span")) {
      word.classList.toggle("flag", parseFloat(word.title) >= threshold);
    }
  }

  get("sort").onchange = get("search").oninput = choose;
  get("previous").onclick = () => turnTo(first - perPage);
  get("next").onclick = () => turnTo(first + perPage);
  if (slider) {
    slider.oninput = () => { threshold = Number(slider.value); flag(); };
    get("reset").onclick = () => { threshold = null; slider.value = slider.defaultValue; turnTo(first); };
  }
  if (!records.some((record) => record.badness)) get("sort").querySelector("[value=wrong]").remove();
  get("gold-key")?.toggleAttribute("hidden", !records.some((record) => /<span class="[a-z ]*gold"/.test(record.html)));
  document.querySelectorAll(".fault").forEach((fault) => get("controls").before(fault));
  get("controls").hidden = false;
  choose();
})();
