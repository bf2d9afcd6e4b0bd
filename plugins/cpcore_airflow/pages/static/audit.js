import { answerView } from "./answer.js";
import { call } from "./page.js";

const view = document.getElementById("answer-view");
if (view) {
  answerView(view).enter();
  view.focus();
}
for (const button of document.querySelectorAll("button[data-key]")) {
  button.onclick = async () => {
    if (await call("delete", { key: button.dataset.key })) button.closest("li").remove();
  };
}
