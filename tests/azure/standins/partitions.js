// Makes the containers of a database named `partitioned…` answer queries as Azure's gateway does:
// it refuses one that needs merging, hands out a plan, and the SDK then asks each partition.
// Every partition's answer begins with an empty page. It must be loaded before the package itself.

const json = require("@vercel/cosmosdb-server/lib/json").default;
const queries = require("@vercel/cosmosdb-server/lib/handler/query-documents");
const ranges = require("@vercel/cosmosdb-server/lib/handler/read-partition-key-ranges");

const RANGES = [
  { id: "0", minInclusive: "", maxExclusive: "7F", parents: [] },
  { id: "1", minInclusive: "7F", maxExclusive: "FF", parents: [] },
];
const NOT_SERVABLE = "1004";
const PAGE = 3;

function replace(handler, partitioned) {
  const plain = handler.default;
  handler.default = (account, request, response, names) =>
    names.dbId.startsWith("partitioned")
      ? partitioned(account.database(names.dbId).collection(names.collId), request, response)
      : plain(account, request, response, names);
}

function parse(sql) {
  const [, top, selection, rest] = sql.match(/^SELECT (?:TOP (\d+) )?(.*?) (FROM c.*)$/);
  const [, aggregate, summed] = selection.match(/^VALUE (COUNT|SUM)\((.*)\)$/) ?? [];
  const order = rest.split(" ORDER BY ")[1]?.split(", ") ?? [];
  return { top: top ? Number(top) : null, aggregate, summed, order, rest };
}

const valueOf = (item, column) =>
  column.match(/\w+/g).slice(1).reduce((value, name) => value?.[name], item);

const rangeOf = ({ id }) => String(Buffer.from(id).reduce((sum, byte) => sum + byte, 0) % 2);

function rows({ top, aggregate, summed, order }, items) {
  if (aggregate === "COUNT") return [[{ item: items.length }]];
  if (aggregate === "SUM") {
    const sum = items.reduce((total, item) => total + valueOf(item, summed), 0);
    return [[items.length ? { item: sum } : {}]];
  }
  if (!order.length) return items;
  return items.slice(0, top ?? undefined).map((payload) => ({
    orderByItems: order.map((column) => ({ item: valueOf(payload, column) })),
    payload,
  }));
}

function plan({ top, aggregate, order }) {
  return {
    queryInfo: {
      distinctType: "None",
      top,
      orderBy: order.map(() => "Ascending"),
      aggregates: { COUNT: ["Count"], SUM: ["Sum"] }[aggregate] ?? [],
      hasSelectValue: Boolean(aggregate),
    },
    queryRanges: [{ min: "", max: "FF", isMinInclusive: true, isMaxInclusive: false }],
  };
}

replace(ranges, () => ({ PartitionKeyRanges: RANGES }));

replace(queries, async (collection, request, response) => {
  const { headers } = request;
  const body = await json(request);
  const query = parse(body.query);
  if (headers["x-ms-cosmos-is-query-plan-request"]) return plan(query);

  const range = headers["x-ms-documentdb-partitionkeyrangeid"];
  if (range === undefined && (query.aggregate || query.order.length)) {
    response.statusCode = 400;
    response.setHeader("x-ms-substatus", NOT_SERVABLE);
    return { message: "The cross partition query cannot be directly served by the gateway." };
  }
  const { result } = collection.documents.query({ ...body, query: `SELECT * ${query.rest}` }, {});
  const all = rows(query, result.filter((item) => range === undefined || rangeOf(item) === range));
  const start = Number(headers["x-ms-continuation"] ?? -PAGE);
  if (start + PAGE < all.length) response.setHeader("x-ms-continuation", String(start + PAGE));
  return { Documents: start < 0 ? [] : all.slice(start, start + PAGE) };
});
