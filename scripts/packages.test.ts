import { expect, test } from "vitest";
import { manifestOf, PACKAGE_FOLDERS, ROOT } from "./packages.js";

test("the root package, which bundles the others, has their dependencies", () => {
  const needed = PACKAGE_FOLDERS.flatMap((folder) => Object.entries(manifestOf(folder).dependencies ?? {}));
  const foreign = needed.filter(([name]) => !name.startsWith("@millrace/"));
  expect(manifestOf(ROOT).dependencies).toEqual(Object.fromEntries(foreign));
});
