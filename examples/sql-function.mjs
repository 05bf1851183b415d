// A JavaScript function in SQL. It runs on the worker threads, so it uses no name from outside itself.
import { fileURLToPath } from "node:url";
import { connect } from "@millrace/engine";

const db = await connect();
await db.defineFunction("band", {
  args: ["Float64"],
  returns: "String",
  fn: (km) => (km < 5 ? "short" : "long"),
});

const sql = "SELECT band(km) AS band, count() AS trips FROM file({path:String}) GROUP BY band ORDER BY band";
const params = { path: fileURLToPath(new URL("trips.csv", import.meta.url)) };
console.log(await db.query(sql, { params }).rows());
await db.close();
