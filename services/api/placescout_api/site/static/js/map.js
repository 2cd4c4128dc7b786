// The map that every page starts from: tiles if there are any, and the region's outline.

const frame = document.getElementById("map");
const texts = JSON.parse(frame.dataset.texts);
const numbers = new Intl.NumberFormat(document.documentElement.lang);
const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;

export const given = frame.dataset;
export const MAX_ZOOM = 19;
export const TOUCH = 44;

const tiles = given.tiles ? L.tileLayer(given.tiles, { maxZoom: MAX_ZOOM }) : null;

/** Settles when the first tile has come, or all of the first view have failed. */
export const hasTiles = new Promise((resolve) => {
  if (!tiles) resolve(false);
  tiles?.once("tileload", () => resolve(true)).once("load", () => resolve(false));
});

export function say(key, values = {}) {
  return texts[key].replace(/\{(\w+)\}/g, (_, name) => numbers.format(values[name]));
}

/** Leaflet takes a string for HTML, so it is only ever given nodes. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function popupLines(...lines) {
  const paragraphs = lines.filter(Boolean).map((line) => element("p", {}, line));
  return element("div", { className: "popup popup-lines" }, ...paragraphs);
}

export function markerIcon(kind, text = "") {
  const html = element("span", {}, text);
  return L.divIcon({ className: `marker ${kind}`, html, iconSize: [TOUCH, TOUCH] });
}

/** A legend's entry, so that the map and its legend cannot disagree. */
export function legend(name) {
  const entry = document.getElementById(`legend-${name}`);
  return { label: entry.textContent, color: getComputedStyle(entry.querySelector(".swatch")).color };
}

/** Null if the request fails, which the map then says, or if it is aborted. */
export async function load(url, signal) {
  const problem = document.getElementById("map-problem");
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(response.statusText);
    const data = await response.json();
    problem.hidden = true;
    return data;
  } catch {
    if (!signal?.aborted) problem.hidden = false;
    return null;
  }
}

export function createMap(options = {}) {
  L.Popup.mergeOptions({ closeButton: false });
  const map = L.map(frame, {
    attributionControl: false,
    zoomControl: false,
    maxZoom: MAX_ZOOM,
    // At whole zoom levels alone, a region could fill as little as a quarter of the frame.
    zoomSnap: 0.25,
    wheelPxPerZoomLevel: 40,
    // A map within a page must not catch the wheel or the finger that scrolls it.
    scrollWheelZoom: false,
    dragging: !L.Browser.mobile,
    zoomAnimation: !isCalm,
    fadeAnimation: !isCalm,
    ...options,
  });
  L.control
    .zoom({ position: "topright", zoomInTitle: say("zoom_in"), zoomOutTitle: say("zoom_out") })
    .addTo(map);
  L.control.scale({ imperial: false }).addTo(map);
  tiles?.once("tileload", () => (document.getElementById("tile-credit").hidden = false)).addTo(map);
  return map;
}

/** Draws the region, once the map has a view. Gives the box of each of its parts. */
export async function drawRegion(map) {
  const region = await load("/api/region");
  const polygons = (region?.features ?? []).flatMap(({ geometry }) =>
    geometry.type === "MultiPolygon" ? geometry.coordinates : [geometry.coordinates],
  );
  const shapes = polygons.map((rings) => L.GeoJSON.coordsToLatLngs(rings, 1));
  // The land lies under the tiles, so it shows wherever they do not.
  map.createPane("land").style.zIndex = 100;
  for (const turn of [-360, 0, 360]) {
    const turned = shapes.map((rings) => rings.map((ring) => ring.map((p) => [p.lat, p.lng + turn])));
    for (const [className, pane] of [["land", "land"], ["outline", "overlayPane"]]) {
      L.polygon(turned, { className, pane, interactive: false, renderer: L.svg({ pane }) }).addTo(map);
    }
  }
  return shapes.map(([outer]) => L.latLngBounds(outer).toBBoxString().split(",").map(Number));
}
