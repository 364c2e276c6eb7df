import { execFileSync } from "node:child_process";

/** What a command prints. It must succeed. */
export const run = (command, ...args) => execFileSync(command, args, { encoding: "utf8", maxBuffer: 1 << 28 });

export const cost = (...args) => run(process.env.COST, ...args);
