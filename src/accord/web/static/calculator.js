import { connect, forgetAnswers, form, rememberAnswer, setField, showEntry } from "./ratings.js";

const useSeen = document.getElementById("use-seen");
let seen = [];

const calculate = connect("/api/analyze", (result) => {
  seen = result.categories;
  useSeen.hidden = false;
});

useSeen.addEventListener("click", () => {
  rememberAnswer("categories", seen.join("\n"));
  form.dataset.unordered = "yes";
  form.elements.categories.focus();
});

let lastExample = "";
for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    const own = form.elements.pasted.value;
    if (own.trim() && own !== lastExample && !confirm("Replace what you pasted with the example?")) return;
    const { pasted, ...options } = JSON.parse(button.dataset.example);
    forgetAnswers();
    for (const field of form.querySelectorAll("details [name]")) {
      if (field.type === "checkbox") field.checked = false;
      else field.value = "";
    }
    setField("pasted", pasted.replaceAll(",", "\t"));
    lastExample = form.elements.pasted.value;
    for (const [name, value] of Object.entries(options)) rememberAnswer(name, value);
    showEntry("paste");
    calculate();
  });
}
