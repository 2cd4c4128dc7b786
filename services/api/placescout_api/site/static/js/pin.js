// Lets the operator pin the open address by clicking on the map.

import { fit, inView } from "./boxes.js";
import { createMap, drawRegion, load, markerIcon } from "./map.js";

const map = createMap();
const marker = L.marker([0, 0], { icon: markerIcon("spot"), interactive: false, keyboard: false });
const rows = document.querySelector(".open-rows");
const fields = () => [...rows.querySelectorAll("details[open] input[type=number]")];

function showPin() {
  const point = fields().map((field) => field.valueAsNumber);
  if (point.length && point.every(Number.isFinite)) marker.setLatLng(inView(map, ...point)).addTo(map);
  else marker.remove();
}

const region = await drawRegion(map);
fit(map, region.length ? region : ((await load("/api/clusters?zoom=3")) ?? []).map(({ bbox }) => bbox));

map.on("click", ({ latlng }) => {
  const { lat, lng } = latlng.wrap();
  fields().forEach((field, index) => (field.value = [lat, lng][index].toFixed(6)));
  showPin();
});
rows.addEventListener("input", showPin);
rows.addEventListener("toggle", showPin, { capture: true });
