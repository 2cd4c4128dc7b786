// The prompt editor's live preview and trial run.

import "./completion.js";

const TYPING_PAUSE = 300;
const POLL = 700;

const form = document.getElementById("editor");
const field = document.getElementById("template");
const address = form.getAttribute("action");
const newest = {};
let timer;
let isSaving = false;
let isTrying = false;

// Takes the named parts from the page at `url`. Of overlapping requests for one purpose, the last counts.
async function swap(purpose, url, options, ids) {
  const own = (newest[purpose] = Symbol());
  const response = await fetch(url, options).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  if (own !== newest[purpose]) return null;
  const isEditor = Boolean(page.getElementById("editor"));
  document.getElementById("offline").hidden = isEditor;
  for (const id of isEditor ? ids : []) {
    const [part, fresh] = [document, page].map((each) => each.getElementById(id));
    // A screen reader reads out whatever is replaced.
    if (part.innerHTML !== fresh.innerHTML) part.innerHTML = fresh.innerHTML;
  }
  return isEditor ? response.url : null;
}

function send(action, ids) {
  const body = new URLSearchParams(new FormData(form));
  body.set("action", action);
  return swap(action, address, { method: "POST", body }, ids);
}

// A placeholder that is still being chosen is no mistake yet.
function preview() {
  if (document.getElementById("completions").hidden) send("preview", ["cause", "shop", "preview"]);
  else timer = setTimeout(preview, TYPING_PAUSE);
}

async function followTrial(url) {
  while (url && document.querySelector("#trial [data-pending]")) {
    await new Promise((resolve) => setTimeout(resolve, POLL));
    url = await swap("trial", url, {}, ["trial"]);
  }
}

form.addEventListener("input", ({ target }) => {
  if (!target.name) return;
  clearTimeout(timer);
  newest.preview = null;
  timer = setTimeout(preview, TYPING_PAUSE);
});

form.addEventListener("submit", async (event) => {
  const action = event.submitter.value;
  isSaving = action === "save";
  if (isSaving) return;
  event.preventDefault();
  // A second press while the first is answered would pay again.
  if (action !== "trial" || isTrying) return;
  isTrying = true;
  await followTrial(await send("trial", ["cause", "trial"]));
  isTrying = false;
});

addEventListener("beforeunload", (event) => {
  if (!isSaving && field.value !== field.defaultValue) event.preventDefault();
});

followTrial(location.href);
