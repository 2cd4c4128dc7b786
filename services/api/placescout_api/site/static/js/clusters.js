// Shows every match in view as the server has grouped them.

import { boundsAround, boxOf, holds, inView } from "./boxes.js";
import { MAX_ZOOM, TOUCH, load, markerIcon, say } from "./map.js";
import { meanPrice, priceLook } from "./prices.js";

const short = new Intl.NumberFormat("en", { notation: "compact" });

export class Clusters {
  #map;
  #onOpen;
  #onHover;
  #query = "";
  #request;
  #markers = new Map();

  /** `onOpen` gets a marker that zooming cannot take apart; `onHover` gets one, or null. */
  constructor(map, { onOpen, onHover }) {
    [this.#map, this.#onOpen, this.#onHover] = [map, onOpen, onHover];
    map.on("moveend", () => this.refresh());
  }

  /** For the next time that the map moves. */
  set query(query) {
    this.#query = query;
  }

  async extent(signal) {
    return ((await this.#load({ zoom: 3 }, signal)) ?? []).map((cluster) => cluster.bbox);
  }

  light(point) {
    for (const marker of this.#markers.values()) {
      marker.getElement().classList.toggle("lit", Boolean(point) && covers(marker, ...point));
    }
  }

  #load(params, signal) {
    const query = new URLSearchParams([...new URLSearchParams(this.#query), ...Object.entries(params)]);
    return load(`/api/clusters?${query}`, signal);
  }

  async refresh() {
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    const view = boxOf(this.#map.getBounds().pad(0.2));
    const found = await this.#load({ view, zoom: Math.round(this.#map.getZoom()) }, signal);
    if (!found || signal.aborted) return;
    // A marker that stays is kept as it is, and so keeps the keyboard's focus.
    const stale = this.#markers;
    this.#markers = new Map();
    for (const group of this.#withoutOverlap(found)) {
      group.price = meanPrice(group.clusters);
      const key = `${group.count} ${group.at} ${group.price}`;
      this.#markers.set(key, stale.get(key) ?? this.#add(group));
      stale.delete(key);
    }
    for (const marker of stale.values()) {
      if (marker.getElement() === document.activeElement) this.#map.getContainer().focus();
      marker.remove();
    }
  }

  /** The server's cells can have their centres side by side. The smaller joins the larger. */
  #withoutOverlap(clusters) {
    const groups = [];
    for (const cluster of clusters.sort((a, b) => b.count - a.count)) {
      const { count, latitude, longitude, bbox, places } = cluster;
      const at = inView(this.#map, latitude, longitude);
      const pixel = this.#map.project(at);
      const near = groups.find((group) => group.pixel.distanceTo(pixel) < TOUCH);
      if (near) {
        near.count += count;
        near.boxes.push(bbox);
        near.clusters.push(cluster);
      } else {
        groups.push({ count, at, pixel, boxes: [bbox], clusters: [cluster], name: places[0]?.name });
      }
    }
    return groups.sort((a, b) => a.pixel.y - b.pixel.y);
  }

  #add({ count, at, boxes, name, price }) {
    const kind = count === 1 ? "single" : count < 10 ? "few" : count < 100 ? "many" : "crowd";
    const text = count === 1 ? "" : count < 10_000 ? String(count) : short.format(count);
    const { tone, amount } = priceLook(price);
    const what = count === 1 ? name || say("unnamed") : say("shops", { n: count });
    const title = amount ? `${what}, ${say(count === 1 ? "price" : "mean_price")} ${amount}` : what;
    const marker = L.marker(at, { icon: markerIcon(`${kind} ${tone}`, text), title }).addTo(this.#map);
    Object.assign(marker, { boxes, count });
    const node = marker.getElement();
    node.setAttribute("aria-label", title);
    if (amount) node.firstChild.dataset.price = amount;
    marker.on("click", () => this.#activate(marker));
    node.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.#activate(marker);
    });
    for (const type of ["mouseenter", "focus"]) node.addEventListener(type, () => this.#onHover(marker));
    for (const type of ["mouseleave", "blur"]) node.addEventListener(type, () => this.#onHover(null));
    return marker;
  }

  #activate(marker) {
    const map = this.#map;
    const bounds = boundsAround(marker.boxes);
    const [corner, opposite] = [bounds.getNorthWest(), bounds.getSouthEast()];
    const spread = map.project(corner, MAX_ZOOM).distanceTo(map.project(opposite, MAX_ZOOM));
    if (spread < TOUCH || map.getZoom() >= MAX_ZOOM) return this.#onOpen(marker);
    const { lat, lng } = bounds.getCenter();
    const fitting = Math.min(map.getBoundsZoom(bounds, false, [2 * TOUCH, 2 * TOUCH]), map.getZoom() + 3);
    map.setView(inView(map, lat, lng), Math.max(fitting, map.getZoom() + 1));
  }
}

export function covers(marker, latitude, longitude) {
  return marker.boxes.some((box) => holds(box, latitude, longitude));
}
