const box = document.getElementById("search");
const items = [...document.querySelectorAll(".item")].map((node) => [node, node.textContent.toLowerCase()]);
box.parentElement.hidden = false;
box.addEventListener("input", () => {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const [node, text] of items) node.hidden = !words.every((word) => text.includes(word));
  for (const part of document.querySelectorAll(".whole")) part.hidden = words.length > 0;
  const found = items.filter(([node]) => !node.hidden).length;
  document.getElementById("found").textContent = words.length ? `${found} found` : "";
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  }
});
