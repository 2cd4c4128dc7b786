// The last coverage check on a map: what both sides have, and what only one has.

import { boxAt, fit, inView } from "./boxes.js";
import { createMap, drawRegion, element, legend, load, popupLines, say } from "./map.js";

// Each side has a shape as well as a colour. The last is drawn on top.
const SHAPES = {
  both: { radius: 4, stroke: false, fillOpacity: 0.9 },
  only_here: { radius: 6, weight: 2.5, fillOpacity: 0 },
  only_there: { radius: 8, stroke: false, fillOpacity: 0.9 },
};

const map = createMap({ renderer: L.canvas({ tolerance: 8 }) });

function describe({ name, address, placeId }, label) {
  const title = element(placeId ? "a" : "strong", {}, name || say("unnamed"));
  if (placeId) title.href = `/places/${encodeURIComponent(placeId)}`;
  return popupLines(title, address, label);
}

const [region, layer] = await Promise.all([drawRegion(map), load("/api/coverage.geojson")]);
const marks = (layer?.features ?? []).map(({ properties }) => properties);
fit(map, [...region, ...marks.map((mark) => boxAt([mark.latitude, mark.longitude]))]);

for (const [side, shape] of Object.entries(SHAPES)) {
  const { color, label } = legend(side);
  for (const mark of marks.filter((mark) => mark.side === side)) {
    L.circleMarker(inView(map, mark.latitude, mark.longitude), { color, ...shape })
      .bindPopup(() => describe(mark, label))
      .addTo(map);
  }
}
