// "Near me": asks the browser where it is, and sorts the list from there.

import { listUrl, show } from "./results.js";

document.addEventListener("click", ({ target }) => {
  const button = target.closest("#near-me");
  if (!button) return;
  const problem = document.getElementById("near-problem");
  problem.hidden = true;
  navigator.geolocation.getCurrentPosition(
    ({ coords }) => {
      // To about ten metres, since the position ends up in an address that people share.
      const near = [coords.latitude, coords.longitude].map((degrees) => degrees.toFixed(4));
      show(listUrl({ near, bbox: null, sort: null }));
    },
    (error) => {
      problem.textContent = button.dataset[error.code === error.PERMISSION_DENIED ? "refused" : "failed"];
      problem.hidden = false;
    },
    { timeout: 15_000, maximumAge: 60_000 },
  );
});
