import { call, make, marked, number, say } from "./page.js";

export function exploreView(root) {
  let listing, asked = 0;
  const input = (name, label, properties) => make("input", { name, "aria-label": label, placeholder: label, ...properties });
  const select = (name, label) => make("select", { name, "aria-label": label });
  const fill = (node, pairs) => {
    const value = node.value;
    node.replaceChildren(...pairs.map(([value, name]) => make("option", { value }, name)));
    if (pairs.some(([own]) => own === value)) node.value = value;
  };
  const [label, column, value, order, target] = [["label", "Label"], ["column", "Column"], ["value", "Value"], ["order", "Order"], ["", "Correct to"]].map((each) => select(...each));
  const score = { type: "number", min: 0, max: 1, step: 0.1 };
  const form = make("form", { className: "actions", oninput: changed, onsubmit: (event) => event.preventDefault() },
    input("words", "Search", { type: "search" }), label, input("low", "Score from", score), input("high", "to", score), column, value, order);
  const [count, list] = [make("span", { role: "status", id: "found" }), make("div", { id: "hits" })];
  const more = make("button", { onclick: () => load(list.children.length) }, "Show more");
  const boxes = () => [...list.querySelectorAll("input")];
  const all = make("input", { type: "checkbox", onchange: () => boxes().forEach((box) => (box.checked = all.checked)) });
  root.replaceChildren(form, make("div", { className: "actions" }, make("label", {}, all, " All shown"), target, make("button", { onclick: correct }, "Correct the ticked"), count), list, more);
  fill(order, [["", "As given"], ["unsure", "Least sure first"], ["sure", "Surest first"]]);

  function changed(event) {
    if (event?.target === column) fill(value, (listing.choices[column.value] ?? []).map((each) => [each, each || "(empty)"]));
    value.hidden = !column.value;
    load(0);
  }

  async function correct() {
    const ids = boxes().filter((box) => box.checked).map((box) => box.value);
    if (!ids.length || !target.value) return say("Tick some texts, and choose what to correct them to.");
    if (await call("correct", { ids, labels: target.value === "-" ? [] : [target.value.slice(1)] })) load(0);
  }

  async function load(start) {
    const wanted = new URLSearchParams([...new FormData(form), ["start", start]].filter(([, own]) => own !== ""));
    const [turn, page] = [++asked, await call(`search?${wanted}`)];
    if (!page || turn !== asked) return;
    const names = (ids) => ids.map((id) => listing.categories.find((each) => each.id === id)?.shown ?? id).join(", ") || "no label";
    const words = (wanted.get("words") ?? "").split(/\s+/).filter(Boolean);
    const rows = page.rows.map((row) => make("label", { className: "card hit-row" }, make("input", { type: "checkbox", value: row.id }),
      make("span", {}, marked(row.text, row.evidence, words), make("small", { className: "lead" },
        `${row.id}: ${row.answer ? `${names(row.answer)} (your answer)` : row.score === undefined ? "not labelled yet" : `${names(row.labels)}, ${row.score.toFixed(2)}`}`))));
    start ? list.append(...rows) : list.replaceChildren(...rows);
    [count.textContent, more.hidden, all.checked] = [`${number(page.found)} found`, list.children.length >= page.found, false];
  }

  async function enter() {
    listing = (await call("categories")) ?? listing;
    const named = listing.categories.map((each) => [`=${each.id}`, each.shown]);
    fill(label, [["", "Any label"], ["-", "No label"], ...named]);
    fill(target, [["", "Correct to…"], ...named, ["-", "None of these"]]);
    fill(column, [["", "Any column"], ...Object.keys(listing.choices).map((name) => [name, name])]);
    changed();
  }

  return { enter, needsResults: true, changed: () => boxes().some((box) => box.checked) || enter() };
}
