// Finds the `skillhone` program.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const WINDOWS = process.platform === "win32";
const PROGRAM = WINDOWS ? "skillhone.exe" : "skillhone";
const INSTALL =
  "Install it with `uv tool install git+REPOSITORY_URL` or `pipx install git+REPOSITORY_URL`, " +
  "or set `skillhone.path` to the program.";

export type Located = { program: string } | { problem: string };

/** Tries the setting if there is one. Otherwise the workspace's environment, then PATH. */
export function locate(): Located {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const setting = vscode.workspace.getConfiguration("skillhone").get("path", "").trim();
  const candidates = setting
    ? fromSetting(setting, folders)
    : [...inEnvironments(folders), ...onPath(PROGRAM)];
  const installed = candidates.filter(isProgram);
  const program = installed.find(
    (file) => vscode.workspace.isTrusted || !folders.some((folder) => contains(folder, file)),
  );
  if (program) {
    return { program };
  }
  if (installed.length > 0) {
    return { problem: `skillhone is inside this workspace, so it runs only once you trust it. ${INSTALL}` };
  }
  return {
    problem: setting
      ? `\`skillhone.path\` is "${setting}", which is not a program. Correct it, or clear it to search PATH.`
      : `The skillhone program is not in the workspace's .venv or on PATH. ${INSTALL}`,
  };
}

function fromSetting(setting: string, folders: string[]): string[] {
  if (setting === path.basename(setting)) {
    return onPath(WINDOWS && !path.extname(setting) ? `${setting}.exe` : setting);
  }
  const file = setting.replace(/^~(?=[/\\])/, () => os.homedir()).replace(/^\$\{workspaceFolder\}/, ".");
  return path.isAbsolute(file) ? [file] : folders.map((folder) => path.join(folder, file));
}

function inEnvironments(folders: string[]): string[] {
  const bin = WINDOWS ? "Scripts" : "bin";
  return folders.flatMap((folder) => [".venv", "venv"].map((name) => path.join(folder, name, bin, PROGRAM)));
}

function onPath(name: string): string[] {
  // uv and pipx install into ~/.local/bin, which an editor started from a desktop may not have on PATH.
  const folders = [
    ...(process.env.PATH ?? "").split(path.delimiter),
    path.join(os.homedir(), ".local", "bin"),
  ];
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A link counts both where it stands and where it leads. */
function contains(folder: string, file: string): boolean {
  const under = (parent: string, child: string) => {
    const relative = path.relative(parent, child);
    return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
  };
  return (
    under(folder, file) || (fs.existsSync(folder) && under(fs.realpathSync(folder), fs.realpathSync(file)))
  );
}
