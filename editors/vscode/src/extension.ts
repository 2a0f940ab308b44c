import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  LSPErrorCodes,
  ResponseError,
} from "vscode-languageclient/node";

import { findBinary } from "./binary";

const LANGUAGES = [
  "typescript",
  "typescriptreact",
  "javascript",
  "javascriptreact",
  "python",
  "go",
  "rust",
  "json",
  "jsonc",
  "jsonl",
  "yaml",
];

let client: LanguageClient | undefined;
/** Starts and stops wait for one another, so that two servers never run at once. */
let pending: Promise<void> = Promise.resolve();

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("toolvet", { log: true });
  const restart = (): Promise<void> => {
    pending = pending.then(stop).then((): Promise<void> => start(context, log)).catch(report);
    return pending;
  };
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("toolvet.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change): void => {
      if (change.affectsConfiguration("toolvet.path")) {
        void restart();
      } else if (change.affectsConfiguration("toolvet")) {
        void client?.sendNotification(DidChangeConfigurationNotification.type, { settings: serverSettings() });
      }
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return pending.then(stop);
}

async function start(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<void> {
  // Without trust, VS Code itself withholds the workspace's value of this setting.
  const setting = vscode.workspace.getConfiguration("toolvet").get<string>("path", "");
  const workspace = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  const command = findBinary({ setting, extension: context.extensionPath, workspace });
  log.info(`Starting ${command}`);
  client = new LanguageClient(
    "toolvet",
    { command, args: ["lsp"] },
    {
      documentSelector: [
        ...LANGUAGES.map((language): { scheme: string; language: string } => ({ scheme: "file", language })),
        { scheme: "file", pattern: "**/toolvet.toml" },
      ],
      outputChannel: log,
      initializationOptions: serverSettings,
      middleware: {
        executeCommand: (name, args, next): unknown => (name === "toolvet.probe" ? probe(name, args) : next(name, args)),
      },
    },
  );
  await client.start();
}

function serverSettings(): object {
  return { toolvet: { showAdvice: vscode.workspace.getConfiguration("toolvet").get<boolean>("showAdvice") } };
}

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) {
    await running.dispose();
  }
}

/** It runs what the workspace's `toolvet.toml` names, so it needs trust. A code lens gives the arguments. */
async function probe(command: string, given: unknown[]): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showWarningMessage("toolvet probes a server only in a trusted workspace.");
    return;
  }
  const file = vscode.window.activeTextEditor?.document.uri;
  try {
    const places = file?.scheme === "file" ? [file.toString()] : [];
    await client?.sendRequest(ExecuteCommandRequest.type, { command, arguments: given.length > 0 ? given : places });
  } catch (error) {
    if (!(error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled)) {
      report(error);
    }
  }
}

function report(error: unknown): void {
  void vscode.window.showErrorMessage(error instanceof Error ? error.message : String(error));
}
