// Installs the packed extension in code-server, then sees a finding, takes its fix, and adds a description.
// `cargo xtask vscode` runs this with code-server and chromium on PATH, and only loopback.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";

import { chromium, type Page } from "playwright-core";

const SETTINGS = {
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.activityBar.location": "hidden",
  "window.commandCenter": false,
  "chat.disableAIFeatures": true,
  "workbench.statusBar.visible": false,
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.occurrencesHighlight": "off",
  "extensions.autoCheckUpdates": false,
  "telemetry.telemetryLevel": "off",
  "files.autoSave": "off",
  // The fixture's packages are not installed.
  "typescript.validate.enable": false,
  "typescript.disableAutomaticTypeAcquisition": true,
};

/** Keeps TypeScript's own refactorings out of the menu. */
const QUICK_FIXES_ONLY = { key: "ctrl+.", command: "editor.action.codeAction", args: { kind: "quickfix", apply: "never" } };

const [extension, binary, fixture, screenshot] = process.argv.slice(2);
assert(extension && binary && fixture && screenshot, "usage: drive.mts VSIX BINARY PROJECT SCREENSHOT");

const home = mkdtempSync(path.join(tmpdir(), "toolvet-vscode-"));
const project = path.join(home, "notes");
cpSync(fixture, project, { recursive: true });
// A bare machine has no font for the fixture's emoji.
const source = path.join(project, "server.ts");
writeFileSync(source, readFileSync(source, "utf8").replace(/[^\p{ASCII}]+ /u, ""));
const configuration = {
  "User/settings.json": SETTINGS,
  "User/keybindings.json": [QUICK_FIXES_ONLY],
  "Machine/settings.json": { "toolvet.path": binary },
};
for (const [name, contents] of Object.entries(configuration)) {
  const file = path.join(home, "data", name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(contents));
}

const folders = ["--user-data-dir", path.join(home, "data"), "--extensions-dir", path.join(home, "extensions")];
const env = { ...process.env, HOME: home, EXTENSIONS_GALLERY: "{}" };
execFileSync("code-server", [...folders, "--install-extension", path.resolve(extension)], { env, stdio: "inherit" });
const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
const server = spawn("code-server", [...folders, ...flags, "--disable-workspace-trust"], {
  env,
  detached: true,
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  await drive(await address(server.stdout), screenshot);
  console.log("The finding showed, and its fix cleared it.");
} finally {
  const exited = once(server, "exit");
  if (server.pid !== undefined && server.exitCode === null) {
    process.kill(-server.pid);
    await exited;
  }
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}

async function address(output: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(output)) {
    const found = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
    if (found) {
      return found[0];
    }
  }
  throw new Error("code-server ended before it listened");
}

async function drive(origin: string, picture: string): Promise<void> {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 1000, height: 600 } });
  page.setDefaultTimeout(60_000);
  try {
    await page.goto(`${origin}/?folder=${encodeURIComponent(project)}`);
    await page.getByRole("treeitem", { name: "server.ts" }).dblclick();
    await fixFinding(page, picture);
    await addDescription(page);
    await askForProbe(page);
  } catch (error) {
    await page.screenshot({ path: path.join(tmpdir(), "toolvet-vscode-failure.png") });
    throw error;
  } finally {
    await browser.close();
  }
}

async function fixFinding(page: Page, picture: string): Promise<void> {
  const editor = page.locator(".part.editor");
  const squiggle = editor.locator(".squiggly-warning");
  await squiggle.waitFor({ state: "attached" });
  await editor.locator(".codelens-decoration", { hasText: "tokens" }).waitFor();
  await page.keyboard.press("Control+B");
  await page.keyboard.press("Control+Shift+M");
  await page.locator(".part.panel").getByText("prose-enum").waitFor();
  await squiggle.click({ force: true });
  // Asked for any earlier, the menu is cancelled by the editor's own request.
  await page.waitForTimeout(2000);
  await editor.locator(".codicon-light-bulb, .codicon-gutter-lightbulb").waitFor();
  await page.keyboard.press("Control+.");
  const fix = page.locator(".action-widget").getByText("Add an enum");
  await fix.waitFor();
  await page.screenshot({ path: picture, clip: { x: 0, y: 30, width: 1000, height: 480 } });
  await page.keyboard.press("Enter");
  await editor.locator(".view-line", { hasText: "z.enum(" }).waitFor();
  await squiggle.waitFor({ state: "detached" });
}

/** What is typed right after the action must land between its quotes. */
async function addDescription(page: Page): Promise<void> {
  const editor = page.locator(".part.editor");
  await editor.locator(".view-line", { hasText: "inputSchema" }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" zq: z.string(),");
  const squiggle = editor.locator(".squiggly-warning");
  await squiggle.click({ force: true });
  await page.waitForTimeout(2000);
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget").getByText("Add a description").waitFor();
  await page.keyboard.press("Enter");
  await editor.locator(".view-line", { hasText: 'describe("")' }).waitFor();
  await page.waitForTimeout(2000);
  await page.keyboard.insertText("Typed");
  await editor.locator(".view-line", { hasText: 'describe("Typed")' }).waitFor();
}

/** The project names no server, so the language server's refusal shows that the command reaches it. */
async function askForProbe(page: Page): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(">toolvet: Probe");
  await page.locator(".quick-input-list").getByText("This Server").click();
  const refusal = page.locator(".notifications-toasts").getByText("there is no server to probe");
  await refusal.waitFor();
  await page.keyboard.press("Escape");
  await refusal.waitFor({ state: "hidden" });
  await page.locator(".codelens-decoration").getByText("Probe this tool").click();
  await refusal.waitFor();
}
