// The survey's cells on a map, coloured by status and age.

import { fit } from "./boxes.js";
import { createMap, drawRegion, given, legend, load, popupLines, say } from "./map.js";

const DAY = 24 * 3600 * 1000;
const KINDS = ["fresh", "recent", "old", "pending", "processing", "overflow"];

const styles = Object.fromEntries(KINDS.map((kind) => [kind, legend(kind)]));
const map = createMap({ preferCanvas: true });
const layers = L.layerGroup().addTo(map);
const chooser = document.getElementById("grid-query");

function kindOf({ status, lastProcessedAt }) {
  if (status !== "COMPLETED") return status.toLowerCase();
  const age = Date.parse(given.now) - Date.parse(lastProcessedAt);
  return age < DAY ? "fresh" : age < 7 * DAY ? "recent" : "old";
}

function describe(cell) {
  return popupLines(
    styles[kindOf(cell)].label,
    say("cell", { n: cell.resultsCount, level: cell.level }),
    cell.overflow && styles.overflow.label,
  );
}

function draw(features) {
  layers.clearLayers();
  const shown = features.filter(({ properties }) => !chooser || properties.query === chooser.value);
  const cells = L.geoJSON(shown, {
    style: ({ properties }) => ({ color: styles[kindOf(properties)].color, weight: 1, fillOpacity: 0.25 }),
  });
  cells.bindPopup((cell) => describe(cell.feature.properties)).addTo(layers);
  // A cell that overflows is a few metres wide, so it gets a ring that shows at any zoom.
  for (const cell of cells.getLayers().filter(({ feature }) => feature.properties.overflow)) {
    L.circleMarker(cell.getBounds().getCenter(), { color: styles.overflow.color, radius: 9, weight: 3 })
      .bindPopup(() => describe(cell.feature.properties))
      .addTo(layers);
  }
}

const [region, grid] = await Promise.all([drawRegion(map), load("/api/admin/grid")]);
fit(map, region);
if (grid) {
  draw(grid.features);
  chooser?.addEventListener("change", () => draw(grid.features));
}
