import { expect, test } from "vitest";
import { lists } from "../search/cases.js";
import { faultInRows } from "./oracle.js";

const origin = lists([[[1, 2]], [[3], [], [4]]]);
const ordered = { origin, stages: [{ kind: "concat" }] };
const limited = { origin, stages: [{ kind: "limit", offset: 1, limit: 2 }] };

test.each([
  ["rows in order", ordered, [1, 2, 3, 4], true, true],
  ["rows out of order", ordered, [1, 3, 2, 4], true, false],
  ["a missing row", ordered, [1, 2, 3], true, false],
  ["a prefix before a failure", ordered, [1, 2, 3], false, true],
  ["a gap before a failure", ordered, [1, 3], false, false],
  ["any order of parallel streams", { origin }, [3, 1, 4, 2], true, true],
  ["a row in place of another", { origin }, [3, 1, 3, 2], true, false],
  ["any two rows under a limit", limited, [4, 1], true, true],
  ["too few under a limit", limited, [4], true, false],
  ["too many under a limit", limited, [4, 1, 2], false, false],
])("the oracle judges %s", (_, query, rows, hasSucceeded, isRight) => {
  expect(faultInRows(query, [rows], hasSucceeded) === undefined).toBe(isRight);
});
