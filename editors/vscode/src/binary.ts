import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Search {
  /** The value of `toolvet.path`. */
  setting: string;
  /** The folder that the extension is installed in. */
  extension: string;
  /** The first workspace folder, if it is trusted. */
  workspace: string | undefined;
}

/** The setting, else the bundled binary, else the one on `PATH`. Throws what to tell the user. */
export function findBinary({ setting, extension, workspace }: Search): string {
  if (setting !== "") {
    const configured = candidates(setting, workspace).find(isProgram);
    if (configured === undefined) {
      throw new Error(`The toolvet.path setting names no program: ${setting}`);
    }
    return configured;
  }
  const found = [...withSuffix(path.join(extension, "bin", "toolvet")), ...onPath("toolvet")].find(isProgram);
  if (found === undefined) {
    throw new Error("toolvet was not found. Put it on PATH, or name it in the toolvet.path setting.");
  }
  return found;
}

function candidates(setting: string, workspace: string | undefined): string[] {
  if (/^~[/\\]/.test(setting)) {
    return withSuffix(path.join(homedir(), setting.slice(2)));
  }
  if (path.isAbsolute(setting)) {
    return withSuffix(setting);
  }
  if (path.basename(setting) === setting) {
    return onPath(setting);
  }
  return workspace === undefined ? [] : withSuffix(path.join(workspace, setting));
}

/** A relative entry is left out: it would let the opened folder supply the program. */
function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder): boolean => path.isAbsolute(folder));
  return folders.flatMap((folder): string[] => withSuffix(path.join(folder, name)));
}

function withSuffix(file: string): string[] {
  const extension = path.extname(file).toLowerCase();
  if (process.platform !== "win32" || !["", ".cmd"].includes(extension)) {
    return [file];
  }
  return extension === "" ? [`${file}.exe`, ...behindNpmScript(`${file}.cmd`)] : behindNpmScript(file);
}

/** Only a shell can run the script that npm installs on Windows, so this finds the program that it would start. */
function behindNpmScript(script: string): string[] {
  // A global script is beside `node_modules`, and a project's is in `node_modules/.bin`.
  const packages = isProgram(script) ? ["node_modules/toolvet", "../toolvet"] : [];
  return packages.flatMap((folder): string[] => {
    try {
      const launcher = realpathSync(path.join(path.dirname(script), folder, "package.json"));
      return [createRequire(launcher).resolve(`@toolvet/win32-${process.arch}/toolvet.exe`)];
    } catch {
      return [];
    }
  });
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
