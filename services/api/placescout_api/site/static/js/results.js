// Changes the filters without loading the page anew. The server still renders every card.

const byId = (id) => document.getElementById(id);
let request;

export const currentQuery = () => byId("results").dataset.query;

/** The list's address with some filters changed; null removes one. */
export function listUrl(changed) {
  const query = new URLSearchParams(currentQuery());
  for (const [name, value] of Object.entries(changed)) {
    if (value === null) query.delete(name);
    else query.set(name, value);
  }
  return `/?${query}`;
}

export async function fetchList(url, signal) {
  const response = await fetch(url, { signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("results")) throw new Error(response.statusText);
  return page;
}

/** Announces the new list with the event `results`. The form stays if it is being filled in. */
export async function show(url, { keepsForm = false, isNew = true } = {}) {
  request?.abort();
  const { signal } = (request = new AbortController());
  byId("results").ariaBusy = "true";
  let page;
  try {
    page = await fetchList(url, signal);
  } catch {
    // As a page of its own, the failure explains itself.
    if (!signal.aborted) location.assign(url);
    return;
  }
  const focused = document.activeElement;
  page.getElementById("more").open = byId("more").open;
  for (const id of ["results", "language", ...(keepsForm ? [] : ["filters"])]) {
    byId(id).replaceWith(page.getElementById(id));
  }
  if (!focused.isConnected) (byId(focused.id) ?? byId("total")).focus({ preventScroll: true });
  byId("announcement").textContent = byId("total").textContent;
  const after = new URL(url, location).searchParams.get("after");
  if (isNew) history.pushState(null, "", listUrl({ after }).replace(/\?$/, ""));
  document.dispatchEvent(new Event("results"));
}

function submit(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value !== "");
  show(`/?${new URLSearchParams(filled)}`, { keepsForm: true });
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target);
});

document.addEventListener("change", ({ target }) => {
  if (!target.form || target.type === "search") return;
  // "Open now" and a chosen time are one filter, as are a toggle and its hidden opposite.
  for (const other of target.form.elements) {
    if (other === target || other.name !== target.name || other.name === "payment") continue;
    if (other.type === "checkbox") other.checked = false;
    else other.value = "";
  }
  submit(target.form);
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("main a[href='/'], main a[href^='/?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const isPaging = link.closest(".pager");
  await show(link.href);
  if (isPaging) byId("total").scrollIntoView({ block: "center" });
});

let shown = location.search;
document.addEventListener("results", () => (shown = location.search));
addEventListener("popstate", () => {
  // A skip link changes only the fragment.
  if (location.search !== shown) show(location.href, { isNew: false });
});
