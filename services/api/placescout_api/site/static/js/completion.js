// Puts placeholders into the prompt: from the selector, or from a list at the cursor.

const field = document.getElementById("template");
const list = document.getElementById("completions");
const mirror = document.getElementById("mirror");
const sought = document.getElementById("sought");
const entries = [...document.querySelectorAll("[data-key]")];

let active = 0;

const holds = (element, words) => element.textContent.toLowerCase().includes(words.toLowerCase());
const beforeCursor = () => field.value.slice(0, field.selectionStart);
const begun = () => beforeCursor().match(/(?:\{\{? ?)?(\w*)$/);

function insert(key, start = field.selectionStart, end = field.selectionEnd) {
  field.focus();
  field.setSelectionRange(start, end);
  // Unlike setting the value, this can be undone.
  document.execCommand("insertText", false, `{{${key}}}`);
  close();
}

function accept(option) {
  const [typed] = begun();
  const rest = typed.startsWith("{") ? field.value.slice(field.selectionEnd).match(/^\w* ?\}\}/) : null;
  insert(option.dataset.option, field.selectionStart - typed.length, field.selectionEnd + (rest?.[0].length ?? 0));
}

function optionFor({ dataset, children }) {
  const option = document.createElement("li");
  option.id = `option-${dataset.key}`;
  option.dataset.option = dataset.key;
  option.setAttribute("role", "option");
  option.append(children[0].cloneNode(true), " ", children[1].cloneNode(true));
  return option;
}

function open() {
  const word = begun()[1].toLowerCase();
  const rank = ({ dataset }) => (dataset.key.startsWith(word) ? 0 : 1);
  const matches = entries.filter(({ children }) => holds(children[0], word) || holds(children[1], word));
  if (!matches.length) return close();
  list.replaceChildren(...matches.sort((a, b) => rank(a) - rank(b)).map(optionFor));
  mirror.textContent = `${beforeCursor()}.`;
  list.style.top = `${Math.min(mirror.scrollHeight - field.scrollTop, field.offsetHeight) + 4}px`;
  list.hidden = false;
  select(0);
}

function select(index) {
  const options = [...list.children];
  active = (index + options.length) % options.length;
  options.forEach((option, at) => option.setAttribute("aria-selected", at === active));
  field.setAttribute("aria-activedescendant", options[active].id);
  options[active].scrollIntoView({ block: "nearest" });
}

function close() {
  list.hidden = true;
  field.removeAttribute("aria-activedescendant");
}

const KEYS = {
  ArrowDown: () => select(active + 1),
  ArrowUp: () => select(active - 1),
  Enter: () => accept(list.children[active]),
  Escape: close,
};

field.addEventListener("keydown", (event) => {
  const act = event.ctrlKey && event.code === "Space" ? open : !list.hidden && KEYS[event.key];
  if (act && !event.isComposing) {
    event.preventDefault();
    act();
  } else if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) {
    close();
  }
});
// Phones have no Ctrl, and some systems keep Ctrl+Space for themselves.
field.addEventListener("input", () => {
  if (beforeCursor().endsWith("{{") || (!list.hidden && begun()[0])) open();
  else close();
});
field.addEventListener("blur", close);
field.addEventListener("click", close);
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", ({ target }) => target.closest("li") && accept(target.closest("li")));

for (const entry of entries) entry.addEventListener("click", () => insert(entry.dataset.key));

sought.addEventListener("input", () => {
  const words = sought.value.trim();
  for (const section of document.querySelectorAll(".categories section")) {
    const own = [...section.querySelectorAll("[data-key]")];
    for (const entry of own) entry.hidden = !holds(entry, words) && !holds(section.firstElementChild, words);
    section.hidden = own.every((entry) => entry.hidden);
  }
  document.getElementById("nothing").hidden = entries.some((entry) => !entry.hidden);
});
sought.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  entries.find((entry) => !entry.hidden)?.click();
});
