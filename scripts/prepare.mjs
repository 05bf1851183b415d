// Builds the root package when npm installs it from git. pnpm calls this too, from the very install that it starts.
import { execSync } from "node:child_process";

if (!process.env.npm_config_user_agent?.startsWith("pnpm/"))
  execSync("npm run -s setup && npm run -s bundle", { stdio: "inherit" });
