// Boxes as the API has them, [west, south, east, north], on a map that repeats the world.

const wrap = (longitude) => L.Util.wrapNum(longitude, [-180, 180], true);
const clamp = (latitude) => Math.max(-90, Math.min(90, latitude));

export const boxAt = ([latitude, longitude]) => [longitude, latitude, longitude, latitude];

/** Across the antimeridian, west is greater than east. */
export function boxOf(bounds) {
  const [west, east] = [bounds.getWest(), bounds.getEast()];
  const [left, right] = east - west >= 360 ? [-180, 180] : [wrap(west), wrap(east)];
  const edges = [left, clamp(bounds.getSouth()), right, clamp(bounds.getNorth())];
  return edges.map((edge) => Number(edge.toFixed(6)));
}

/** The narrowest bounds round all boxes: the world is cut at the widest gap between them. */
export function boundsAround(boxes) {
  const spans = boxes
    .map(([west, , east]) => [west, east < west ? east + 360 : east])
    .sort((one, other) => one[0] - other[0]);
  const farEast = spans.reduce((most, [, east]) => Math.max(most, east), -Infinity);
  let [west, east] = [spans[0][0], farEast];
  let reached = spans[0][1];
  for (const [start, end] of spans) {
    if (reached + 360 - start < east - west) [west, east] = [start, reached + 360];
    reached = Math.max(reached, end);
  }
  const south = boxes.reduce((least, box) => Math.min(least, box[1]), 90);
  const north = boxes.reduce((most, box) => Math.max(most, box[3]), -90);
  return L.latLngBounds([south, west], [north, east]);
}

/** The copy of a point that is nearest to the middle of the map. */
export function inView(map, latitude, longitude) {
  return L.latLng(latitude, longitude + 360 * Math.round((map.getCenter().lng - longitude) / 360));
}

export function holds([west, south, east, north], latitude, longitude) {
  return south <= latitude && latitude <= north && west <= longitude && longitude <= east;
}

/** With no boxes, the world. */
export function fit(map, boxes) {
  if (!boxes.length) return map.fitWorld({ animate: false });
  const margin = Math.min(map.getSize().x, map.getSize().y) / 14;
  return map.fitBounds(boundsAround(boxes), { padding: [margin, margin], maxZoom: 16, animate: false });
}
