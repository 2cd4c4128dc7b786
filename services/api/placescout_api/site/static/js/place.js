// The small map on a place's page.

import { boxAt, fit, inView } from "./boxes.js";
import { createMap, drawRegion, given, hasTiles, markerIcon } from "./map.js";

const point = [Number(given.latitude), Number(given.longitude)];
const map = createMap().setView(point, 16);
const marker = L.marker(point, { icon: markerIcon("spot"), interactive: false, keyboard: false });
marker.addTo(map);

// Without streets, only the region's outline can say where the shop lies.
const [region, hasStreets] = await Promise.all([drawRegion(map), hasTiles]);
if (!hasStreets && region.length) {
  fit(map, [...region, boxAt(point)]);
  marker.setLatLng(inView(map, ...point));
}
