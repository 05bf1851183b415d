import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { afterAll, beforeEach, expect, test } from "vitest";
import { CheckedEngine } from "./checked-engine.js";

let parquet = Buffer.alloc(0);
const engine = await CheckedEngine.open({ threads: 2 }, async (db) => {
  const sql = `SELECT number AS id, number * 2654435761 % 1000003 AS a, toString(number * number) AS s FROM numbers(100000)
    SETTINGS output_format_parquet_row_group_size = 10000, output_format_parquet_compression_method = 'none'`;
  const parts = [];
  for await (const part of db.query(sql).bytes("Parquet")) parts.push(part);
  parquet = Buffer.concat(parts);
});
const FILES = {
  "/t.parquet": parquet,
  "/zipped.parquet": gzipSync(parquet),
  "/empty.parquet": Buffer.alloc(0),
  "/1.csv": Buffer.from("n\n1\n2\n"),
  "/2.csv": Buffer.from("n\n30\n"),
  "/t.jsonl.gz": gzipSync('{"n":5}\n'),
};

let requests = [];
let bytesSent = 0;
let handle = serve;

function serve(request, response, { ranges = true, etag = "1", isCut = false } = {}) {
  const file = FILES[request.url.split("?")[0]];
  if (!file) return response.writeHead(404).end();
  const [range, first, last] = (ranges && /bytes=(\d*)-(\d+)/.exec(request.headers.range)) || [];
  if (range && file.length === 0) return response.writeHead(416).end();
  const [start, end] = first ? [+first, +last + 1] : [range ? Math.max(0, file.length - last) : 0, file.length];
  const where = range && { "content-range": `bytes ${start}-${end - 1}/${file.length}` };
  response.writeHead(range ? 206 : 200, { etag, "content-length": end - start, ...where });
  bytesSent += end - start;
  if (isCut) response.write(file.subarray(start, end - 2), () => response.destroy());
  else response.end(file.subarray(start, end));
}

async function listen(listener) {
  const server = createServer(listener);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  afterAll(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

const [host, otherHost] = [
  await listen((request, response) => requests.push(request) && handle(request, response)),
  await listen((request, response) => requests.push(request) && serve(request, response)),
];
const from = (name, rest = "") => `FROM url('http://me:secret%21@${host}/${name}?token=secret'${rest})`;
const SUM = `SELECT sum(id) ${from("t.parquet")}`;

beforeEach(() => {
  [requests, bytesSent, handle] = [[], 0, serve];
});

test("reads any format, with credentials, lists and a structure", async () => {
  expect(await engine.text(`SELECT n, _file ${from("{1..2}.csv")}`)).toBe("1\t1.csv\n2\t1.csv\n30\t2.csv\n");
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:secret!")}`);
  expect(await engine.rows(`SELECT n ${from("t.jsonl.gz", ", JSONEachRow, 'n String'")}`)).toEqual([{ n: "5" }]);
  expect(await engine.text(`SELECT sum(id) ${from("zipped.parquet")}`)).toBe("4999950000\n");
});

test("fetches only the footer of Parquet and the chunks that the query needs", async () => {
  expect(await engine.text(`SELECT count() ${from("t.parquet")}`)).toBe("100000\n");
  expect(requests).toHaveLength(1);
  bytesSent = 0;
  expect(await engine.text(`SELECT s ${from("t.parquet")} WHERE id = 20001`)).toBe("400040001\n");
  // The tail, and less than one of the ten row groups.
  expect(bytesSent).toBeLessThan(2 ** 16 + parquet.length / 11);
  expect(await engine.text(`SELECT sum(id), max(a), uniqExact(s) ${from("t.parquet")}`)).toBe(
    await engine.text("SELECT sum(number), max(number * 2654435761 % 1000003), count() FROM numbers(100000)"),
  );
});

test("downloads Parquet once if the server ignores ranges", async () => {
  handle = (request, response) => serve(request, response, { ranges: false });
  expect(await engine.text(SUM)).toBe("4999950000\n");
  expect(requests).toHaveLength(1);
});

test("follows a redirect, and keeps the password from another origin", async () => {
  handle = (request, response) => response.writeHead(302, { location: `http://${otherHost}${request.url}` }).end();
  expect(await engine.text(SUM)).toBe("4999950000\n");
  const there = requests.filter(({ headers }) => headers.host === otherHost);
  expect(new Set(there.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
});

const later = (options) => (request, response) => serve(request, response, requests.length > 2 ? options : {});

test.each([
  ["RECEIVED_ERROR_FROM_REMOTE_IO_SERVER", `SELECT * ${from("none.csv")}`, serve],
  ["NETWORK_ERROR", SUM, (request, response) => response.writeHead(302, { location: request.url }).end()],
  ["NETWORK_ERROR", SUM, (_, response) => response.destroy()],
  ["FILE_CHANGED_DURING_READ", SUM, later({ etag: "2" })],
  ["HTTP_RANGE_NOT_SATISFIABLE", SUM, later({ ranges: false })],
  ["CANNOT_READ_ALL_DATA", SUM, later({ isCut: true })],
  [
    "CANNOT_READ_ALL_DATA",
    `SELECT * ${from("1.csv")}`,
    (request, response) => serve(request, response, { isCut: true }),
  ],
  ["INCORRECT_DATA", `SELECT * ${from("empty.parquet")}`, serve],
  ["UNKNOWN_IDENTIFIER", `SELECT nothing ${from("1.csv")}`, serve],
  ["BAD_ARGUMENTS", `SELECT * ${from("{1..99999}.csv")}`, serve],
  ["BAD_ARGUMENTS", "SELECT * FROM url('http://me:secret@[/')", serve],
  ["NOT_IMPLEMENTED", "SELECT * FROM url('file:///secret')", serve],
])("fails with %s, and shows no secret (%#)", async (code, sql, handler) => {
  handle = handler;
  const error = await engine.failure(sql);
  expect(error.code).toBe(code);
  expect(error.message).not.toMatch(/secret[%@]|=secret/);
});

test("EXPLAIN shows no secret", async () => {
  const plans = (await engine.text(`EXPLAIN ${SUM}`)) + (await engine.text(`EXPLAIN PIPELINE ${SUM}`));
  expect(plans).toContain("ReadFromURL");
  expect(plans).not.toContain("secret");
});

test.each([1, 2])("a cancel ends request %i, which the server never answers", async (stalled) => {
  const stopper = new AbortController();
  const closed = new Promise((resolve) => {
    handle = (request, response) => {
      if (requests.length < stalled) return serve(request, response);
      response.on("close", resolve);
      stopper.abort();
    };
  });
  expect((await engine.failure(SUM, { signal: stopper.signal })).code).toBe("QUERY_WAS_CANCELLED");
  await closed;
});
