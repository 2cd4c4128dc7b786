// Colours markers by price. The bands are read from the legend, so the two cannot disagree.

const bands = [...document.querySelectorAll(".price-legend [data-tone]")].map(({ dataset }) => dataset);
const amounts = new Intl.NumberFormat(document.documentElement.lang, {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});

/** The mean price of some of the server's clusters, or null. A large one weighs by its size. */
export function meanPrice(clusters) {
  let [sum, shops] = [0, 0];
  for (const { meanPrice, count, places } of clusters) {
    if (meanPrice === null) continue;
    const weight = places.length ? places.filter(({ price }) => price !== null).length : count;
    [sum, shops] = [sum + meanPrice * weight, shops + weight];
  }
  return shops ? Math.round((100 * sum) / shops) / 100 : null;
}

/** A marker's class and the price as text; neither in a directory without prices. */
export function priceLook(price) {
  if (!bands.length) return { tone: "", amount: "" };
  if (price === null) return { tone: "tone-none", amount: "" };
  const { tone } = bands.find(({ highest }) => !highest || price <= Number(highest));
  return { tone: `tone-${tone}`, amount: amounts.format(price) };
}

/** How much of the map's left edge the legend covers. On a phone it lies above the map. */
export function legendWidth() {
  const legend = document.querySelector(".price-legend");
  const isOnMap = legend && getComputedStyle(legend).position === "absolute";
  return isOnMap ? legend.offsetLeft + legend.offsetWidth : 0;
}
