// Fails on any error or warning of publint, in packages that are built with their types.
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { PACKAGE_FOLDERS } from "../packages.js";

for (const pkgDir of PACKAGE_FOLDERS) {
  const { messages, pkg } = await publint({ pkgDir, level: "warning", pack: "npm" });
  for (const message of messages) console.error(`${pkg.name}: ${formatMessage(message, pkg)}`);
  if (messages.length > 0) process.exitCode = 1;
}
