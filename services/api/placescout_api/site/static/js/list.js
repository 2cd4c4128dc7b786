// Ties the list to its map.

import { boundsAround, boxAt, boxOf, fit, inView } from "./boxes.js";
import { Clusters, covers } from "./clusters.js";
import { createMap, drawRegion, element, markerIcon, say } from "./map.js";
import "./near.js";
import { legendWidth } from "./prices.js";
import { currentQuery, fetchList, listUrl, show } from "./results.js";

const NEAREST_IN_VIEW = 8;

const map = createMap({ scrollWheelZoom: true, dragging: true });
const region = drawRegion(map);
const clusters = new Clusters(map, { onOpen: openPopup, onHover: lightCards });
const searchArea = document.getElementById("search-area");
const here = L.marker([0, 0], { icon: markerIcon("here"), title: say("here"), keyboard: false });
let followed, following;

const cards = () => [...document.querySelectorAll("#results .card")];
const pointOf = (card) => [Number(card.dataset.latitude), Number(card.dataset.longitude)];

/** The nearest shops, each with its mirror image, so that `centre` lies in the middle. */
function surroundings(centre) {
  const nearest = cards().slice(0, NEAREST_IN_VIEW).map(pointOf);
  const mirrored = nearest.map(([latitude, longitude]) => {
    const { lat, lng } = L.latLng(2 * centre[0] - latitude, 2 * centre[1] - longitude).wrap();
    return [lat, lng];
  });
  return [centre, ...nearest, ...mirrored].map(boxAt);
}

/** Brings the map in line with the list. It moves only if the list is about another area. */
async function follow() {
  const query = new URLSearchParams(currentQuery());
  const area = ["bbox", "near", "radius", "q", "district"].map((name) => query.get(name)).join();
  const [bbox, near] = ["bbox", "near"].map((name) => query.get(name)?.split(",").map(Number));
  following?.abort();
  const { signal } = (following = new AbortController());
  clusters.query = currentQuery();
  map.closePopup();
  if (area === followed || (followed && String(bbox) === String(boxOf(map.getBounds())))) {
    clusters.refresh();
  } else if (bbox) {
    map.fitBounds(boundsAround([bbox]), { maxZoom: 18, animate: false });
  } else {
    const boxes = near ? surroundings(near) : await clusters.extent(signal);
    const shown = boxes.length ? boxes : await region;
    if (signal.aborted) return;
    fit(map, shown);
  }
  followed = area;
  searchArea.hidden = true;
  if (near) here.setLatLng(inView(map, ...near)).addTo(map);
  else here.remove();
}

/** Shows the list's own cards for a marker, however many shops stand on its point. */
async function openPopup(marker) {
  const bounds = boundsAround(marker.boxes);
  const east = bounds.getEast() > 180 ? bounds.getEast() - 360 : bounds.getEast();
  const url = listUrl({ bbox: [bounds.getWest(), bounds.getSouth(), east, bounds.getNorth()] });
  const page = await fetchList(url).catch(() => location.assign(url));
  if (!page) return;
  const found = page.querySelector(".cards");
  if (!found) return clusters.refresh();
  const content = element("div", { className: "popup popup-cards" }, found);
  if (found.children.length < marker.count) {
    content.append(element("a", { href: url }, say("show_all", { n: marker.count })));
  }
  content.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    map.closePopup();
    (marker.getElement() ?? map.getContainer()).focus();
  });
  const autoPanPaddingTopLeft = [legendWidth() + 5, 5];
  map.openPopup(content, marker.getLatLng(), { offset: [0, -4], autoPanPaddingTopLeft });
  content.querySelector("a").focus({ preventScroll: true });
}

function lightCards(marker) {
  for (const card of cards()) {
    card.classList.toggle("lit", Boolean(marker) && covers(marker, ...pointOf(card)));
  }
}

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const card = target.closest("#results .card");
    clusters.light(card && pointOf(card));
  });
}
map.on("moveend", () => (searchArea.hidden = false));
searchArea.addEventListener("click", () => {
  map.getContainer().focus();
  show(listUrl({ bbox: boxOf(map.getBounds()) }));
});
document.addEventListener("results", follow);
follow();
