// The palette's commands. Each gives one of the server's commands the file that is being edited.

import * as vscode from "vscode";
import type { Argument } from "./protocol";
import type { Server } from "./server";

const COMMANDS: Record<string, [command: string, scope?: Argument["scope"]]> = {
  routeSkill: ["runRouting"],
  routePlugin: ["runRouting", "plugin"],
  routeWorkspace: ["runRouting", "workspace"],
  overlapSkill: ["checkOverlap"],
  overlapWorkspace: ["checkOverlap", "workspace"],
  suiteCase: ["runSuite"],
  suitePlugin: ["runSuite", "plugin"],
  reportSession: ["transcriptReport", "workspace"],
  suggestForSkill: ["suggestQueries"],
  improveForSkill: ["improveDescription"],
  testHere: ["runCases"],
  cancel: ["cancelJobs", "workspace"],
};

export function registerJobs(server: Server): vscode.Disposable[] {
  const run = async (command: string, argument: Argument) => {
    const uri = subject(argument.scope === "workspace");
    if (uri || argument.scope === "workspace") {
      await server.execute(`skillhone.${command}`, { ...argument, uri: uri?.toString() });
    } else {
      void vscode.window.showWarningMessage("skillhone: open a skill, its evals or an eval case first.");
    }
  };
  return [
    ...Object.entries(COMMANDS).map(([name, [command, scope]]) =>
      vscode.commands.registerCommand(`skillhone.${name}`, () => run(command, { scope })),
    ),
    vscode.commands.registerCommand("skillhone.routeQuery", () =>
      run("runRouting", { line: vscode.window.activeTextEditor?.selection.active.line }),
    ),
    vscode.commands.registerCommand("skillhone.askForCall", async () => {
      const query = await vscode.window.showInputBox({ title: "A tool call, such as Bash(git push -f)" });
      if (query) {
        await run("tryCall", { scope: "workspace", query });
      }
    }),
    vscode.commands.registerCommand("skillhone.askWhichSkills", async () => {
      const editor = vscode.window.activeTextEditor;
      const value = editor?.document.getText(editor.selection);
      const query = await vscode.window.showInputBox({ title: "A prompt that a user might type", value });
      if (query) {
        await run("whichSkills", { scope: "workspace", query });
      }
    }),
  ];
}

/** The file that is being edited. For a whole workspace any file in it will do, or none. */
function subject(wholeWorkspace: boolean): vscode.Uri | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === "file" && (!wholeWorkspace || vscode.workspace.getWorkspaceFolder(uri))
    ? uri
    : undefined;
}
