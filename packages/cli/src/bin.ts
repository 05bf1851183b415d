#!/usr/bin/env node
import { INTERRUPTED, run } from "./run.js";

const status = await run(process.argv.slice(2));
// After Ctrl-C, output that nobody is reading must not keep the process alive.
if (status === INTERRUPTED) process.exit(status);
process.exitCode = status;
