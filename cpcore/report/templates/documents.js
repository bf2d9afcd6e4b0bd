// The address holds the filters, so links, Back and reloading all work.
const data = JSON.parse(document.getElementById("data").textContent);
const [box, form, list, more] = ["search", "filters", "list", "more"].map((id) => document.getElementById(id));
const rows = data.id.map((_, row) => row);
const PAGE = 50;
let lowered, found, words;

const filters = () => new URLSearchParams(location.hash.startsWith("#documents") ? location.hash.slice(11) : "");
const nameOf = (id) => (id ? data.names[id] ?? id : "no label");
const escaped = (word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

function tests(wanted) {
  const category = wanted.get("category");
  const suggested = new Set(data.suggestions[wanted.get("suggestion") - 1]);
  const [gold, said] = [wanted.get("gold"), wanted.getAll("said")];
  if (words.length) lowered ??= data.text.map((text) => text.toLowerCase());
  return [
    category === "*" && ((row) => data.labels[row].length),
    category === "-" && ((row) => !data.labels[row].length),
    category?.[0] === "=" && ((row) => data.labels[row].some((id) => data.paths[id].includes(category.slice(1)))),
    wanted.get("low") && ((row) => data.score[row] >= +wanted.get("low")),
    wanted.get("high") && ((row) => data.score[row] < +wanted.get("high") || wanted.get("high") >= 1),
    wanted.get("term") && ((row) => data.evidence[row].some((term) => (data.forms[term]?.[0] ?? term) === wanted.get("term"))),
    wanted.get("suggestion") && ((row) => suggested.has(data.id[row])),
    gold !== null && ((row) => data.gold[row] === gold),
    said.length && ((row) => said.includes(data.unseen[row] ?? "")),
    words.length && ((row) => words.every((word) => lowered[row].includes(word) || data.id[row] === word)),
  ].filter(Boolean);
}

function item(row) {
  const evidence = data.evidence[row].flatMap((term) => data.forms[term] ?? [term]);
  const whole = evidence.map(escaped).sort((a, b) => b.length - a.length).join("|") || "$^";
  const pattern = new RegExp(`(${words.map(escaped).join("|") || "$^"})|(?<![\\p{sc=Latin}\\d])(${whole})(?![\\p{sc=Latin}\\d])`, "giu");
  const [node, body, about] = ["li", "div", "small"].map((tag) => document.createElement(tag));
  data.text[row].split(pattern).forEach((piece, at) => {
    if (!piece) return;
    const mark = Object.assign(document.createElement("mark"), { className: at % 3 === 1 ? "hit" : "accepted", textContent: piece });
    body.append(at % 3 ? mark : piece);
  });
  body.className = words.length ? "" : "clipped";
  body.addEventListener("click", () => (body.className = ""));
  const labels = data.labels[row].map(nameOf).join(", ") || `no label${data.reason[row] ? `, because ${data.reason[row]}` : ""}`;
  about.textContent = `${data.id[row]}: ${labels}, ${data.score[row].toFixed(2)}${data.gold[row] != null ? `. Yours: ${nameOf(data.gold[row])}` : ""}`;
  node.append(body, about);
  return node;
}

function extend() {
  list.append(...found.slice(list.children.length, list.children.length + PAGE).map(item));
  more.hidden = list.children.length >= found.length;
}

function show() {
  const wanted = filters();
  if (document.activeElement !== box) box.value = wanted.get("q") ?? "";
  for (const field of form.elements) if (field !== document.activeElement) field.value = wanted.get(field.name) ?? "";
  words = (wanted.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const all = tests(wanted);
  const sign = { sure: -1, unsure: 1 }[wanted.get("order")];
  found = rows.filter((row) => all.every((test) => test(row)));
  if (sign) found.sort((a, b) => sign * (data.score[a] - data.score[b]));
  const how = [wanted.has("gold") && `yours is ${nameOf(wanted.get("gold"))}`, wanted.has("term") && `evidence "${wanted.get("term")}"`, wanted.has("suggestion") && "in the suggestion's sample"];
  document.getElementById("count").textContent = [`${found.length.toLocaleString("en")} found`, ...how.filter(Boolean)].join(", ");
  list.replaceChildren();
  extend();
}

function change(name, value) {
  const wanted = filters();
  value ? wanted.set(name, value) : wanted.delete(name);
  const isNew = !location.hash.startsWith("#documents");
  history[isNew ? "pushState" : "replaceState"](null, "", `#documents&${wanted}`);
  show();
}

function arrive() {
  show();
  if (location.hash.startsWith("#documents")) document.getElementById("documents").scrollIntoView();
}

box.parentElement.hidden = false;
box.addEventListener("input", () => {
  change("q", box.value);
  arrive();
});
form.addEventListener("input", ({ target }) => change(target.name, target.value));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", extend);
addEventListener("hashchange", () => {
  document.activeElement.blur();
  arrive();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target.tagName !== "INPUT") {
    event.preventDefault();
    box.focus();
  }
});
arrive();
