// A Cosmos DB stand-in for tests: @vercel/cosmosdb-server on loopback, with no sign-in.
// It patches that package's internals, so the version is pinned. Usage: node cosmos.js PORT

require("./partitions");
const { createHttpServer } = require("@vercel/cosmosdb-server");
const Documents = require("@vercel/cosmosdb-server/lib/account/documents").default;

const ALWAYS_INDEXED = ["/id/?", "/_ts/?"];
const FIELD = /\bc(?:\.\w+|\["\w+"\])+/g;

// Azure answers a query on a field without an index by reading the whole container. Here it is
// an error, so that every test on this back end also shows that the indexing policy suffices.
const query = Documents.prototype.query;
Documents.prototype.query = function (request, options) {
  const included = this._parent.read()?.indexingPolicy?.includedPaths ?? [];
  const indexed = [...ALWAYS_INDEXED, ...included.map(({ path }) => path)];
  for (const field of request.query.match(FIELD) ?? []) {
    const path = `/${field.match(/\w+/g).slice(1).join("/")}/?`;
    if (!indexed.includes(path)) {
      throw Object.assign(new Error(`${path} has no index`), { badRequest: true });
    }
  }
  return query.call(this, request, options);
};

const server = createHttpServer({ keepAlive: true });
server.keepAliveTimeout = 120_000;

server.prependListener("request", ({ headers }) => {
  if (headers["x-ms-cosmos-is-query-plan-request"]) headers["x-ms-documentdb-isquery"] = "true";
  // Without this header, the package answers the read of a missing item with 500 and not 404.
  if (headers["x-ms-documentdb-partitionkey"]) {
    headers["x-ms-documentdb-query-enablecrosspartition"] = "true";
  }
});

server.listen(Number(process.argv[2]), "127.0.0.1");
