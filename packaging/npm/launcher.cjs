#!/usr/bin/env node
// Runs the binary from this platform's package, and stands in for it: the same stdio, signals and exit status.
"use strict";

const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

/** @type {{name: string, bin: Record<string, string>}} */
const manifest = JSON.parse(readFileSync(join(__dirname, "package.json"), "utf8"));
const [program] = Object.keys(manifest.bin);
const isWindows = process.platform === "win32";

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(`${program}: ${message}`);
  process.exit(1);
};

/** @returns {string} */
function binary() {
  const platformPackage = `${manifest.name}-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${platformPackage}/${program}${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${platformPackage} is missing. Install again without --omit=optional. ` +
        "Where there is no such package (Alpine, for one), build from source with cargo install.",
    );
  }
}

/**
 * SIGKILL leaves us no time to stop the server, so a shell does it when our end of a pipe closes with no line sent.
 * Windows needs none: there Node's children end with it.
 * @param {number} pid
 */
function startWatchdog(pid) {
  const script = 'trap "" HUP INT QUIT TERM; read -r _ || kill "$0"';
  const watchdog = spawn("/bin/sh", ["-c", script, String(pid)], { stdio: ["pipe", "ignore", "ignore"] });
  // The server is still worth running without a shell.
  watchdog.on("error", () => {});
  watchdog.stdin.on("error", () => {});
  return watchdog;
}

/** @type {NodeJS.Signals[]} */
const signals = isWindows ? ["SIGINT"] : ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];
// On Windows the console tells the server itself, and a signal from us would end it before it cancels its statements.
signals.forEach((signal) => process.on(signal, () => isWindows || server.kill(signal)));

const server = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
const watchdog = isWindows || server.pid === undefined ? undefined : startWatchdog(server.pid);

server.on("error", (error) => fail(`cannot start: ${error.message}`));
server.on("exit", (code, signal) => {
  watchdog?.stdin.end("\n");
  process.exitCode = code ?? 1;
  if (signal) {
    process.removeAllListeners(signal);
    process.once("beforeExit", () => process.kill(process.pid, signal));
  }
});
