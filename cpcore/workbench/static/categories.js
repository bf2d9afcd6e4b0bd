import { call, make, number } from "./page.js";

const lines = (text) => text.split(/[\n;]/).map((line) => line.trim()).filter(Boolean);

export function categoriesView(root) {
  let listing;
  const list = make("div", { id: "listed" });
  const offered = make("div", { id: "offered" });
  const typed = make("textarea", { rows: 2, placeholder: "One name a line. Enter adds them.", "aria-label": "New categories" });
  const count = make("input", { type: "number", min: 2, max: 200, placeholder: "How many", "aria-label": "How many" });
  const add = async () => (await edit({ action: "add", names: lines(typed.value) })) && (typed.value = "");
  typed.addEventListener("keydown", (event) => event.key === "Enter" && !event.shiftKey && (event.preventDefault(), add()));
  const discover = () => call("discover", { count: count.value ? +count.value : null });
  root.replaceChildren(make("div", { className: "columns" },
    make("div", {}, make("div", { className: "actions" }, typed, make("button", { className: "first", onclick: add }, "Add")), list),
    make("div", {}, make("div", { className: "actions" }, make("button", { onclick: discover }, "Discover categories"), count), offered)));

  async function edit(...edits) {
    const done = await call("categories", { edits, version: listing.version });
    await load(Boolean(done));
    return done;
  }

  function row(category) {
    const { id, name, description, documents, answers, advice } = category;
    const field = (label, value, placeholder = "") => make("input", { value, placeholder, "aria-label": `${label} ${name}` });
    const fields = [field("Name of", name), field("Description of", description, "What belongs here, in the texts' own words"), field("Split", "", "first part; second part")];
    const others = listing.categories.filter((other) => other.id !== id);
    const into = make("select", { "aria-label": `Merge ${name} into` });
    const action = (title, inputs, change) => make("form", { className: "actions", onsubmit: (event) => (event.preventDefault(), edit({ id, ...change() })) }, inputs, make("button", {}, title));
    const node = make("details", { className: "card", ontoggle: () => into.length || into.append(...others.map((other) => make("option", { value: other.id }, other.shown))) },
      make("summary", {}, make("strong", {}, name), " ",
        make("small", {}, [documents !== null && `${number(documents)} documents`, answers && `${number(answers)} answers`].filter(Boolean).join(", ")),
        description && make("small", { className: "lead" }, description),
        advice.map((flag) => make("small", { className: "lead advice" }, `${flag.why} ${flag.kind === "misspelled" ? "" : "A description helps."}`))),
      action("Save", fields.slice(0, 2), () => ({ action: "change", names: [fields[0].value], description: fields[1].value })),
      action("Split", fields[2], () => ({ action: "split", names: lines(fields[2].value) })),
      others.length > 0 && action("Merge into this", into, () => ({ action: "merge", names: [into.value] })),
      action("Remove", make("small", {}, "Its answers are set aside, and return with the name."), () => ({ action: "remove" })));
    node.style.marginLeft = `${category.depth}rem`;
    return node;
  }

  const accepting = ({ name, description }) => ({ action: "add", names: [name], description });
  const offer = (each) => make("div", { className: "card offer" },
    make("div", {}, make("strong", {}, each.name), " ", make("small", {}, `about ${number(each.documents)} documents`),
      make("small", { className: "lead" }, each.description), make("span", { className: "lead typical" }, each.summary ?? each.typical[0])),
    make("button", { onclick: () => edit(accepting(each)), "aria-label": `Accept ${each.name}` }, "Accept"));

  // What somebody has open, or has the focus on, is left alone.
  async function load(isForced) {
    const [before, fetched] = [listing, await call("categories")];
    if (!fetched) return;
    const isInUse = list.querySelector("details[open]") || list.contains(document.activeElement);
    listing = fetched;
    if (isForced || !isInUse || before.version !== fetched.version) {
      list.replaceChildren(...fetched.categories.map(row));
      if (!fetched.categories.length) list.append(make("p", { className: "hint" }, "No categories yet. Type some, or let cpcore discover them."));
    }
    if (JSON.stringify(before?.offered) === JSON.stringify(fetched.offered)) return;
    const all = make("button", { onclick: () => edit(...fetched.offered.map(accepting)) }, `Accept all ${fetched.offered.length}`);
    offered.replaceChildren(...(fetched.offered.length > 1 ? [all] : []), ...fetched.offered.map(offer));
  }

  return { enter: () => load(true), changed: () => load(false) };
}
