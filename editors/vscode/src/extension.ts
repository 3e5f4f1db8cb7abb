import * as vscode from "vscode";
import { Server } from "./server";

// Any Markdown or JSON file activates the extension, but the server starts only where one of these is.
const SIGNS = ["**/SKILL.md", "**/.claude-plugin/*.json", "**/.claude/**/*.{md,json}"];
// Other tools use these names too, so they count only once they are opened.
const HINTS = ["**/hooks/hooks.json", "**/{agents,commands}/**/*.md"];

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const current = new Server();
  server = current;
  let wanted = false;
  const restart = () => {
    wanted = true;
    return current.restart();
  };
  const startFor = (document: vscode.TextDocument) => {
    const selector = [...SIGNS, ...HINTS].map((pattern) => ({ scheme: "file", pattern }));
    if (!wanted && vscode.languages.match(selector, document)) {
      void restart();
    }
  };

  context.subscriptions.push(
    vscode.commands.registerCommand("skillhone.restart", restart),
    vscode.commands.registerCommand("skillhone.showLog", () => current.log.show()),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(() => wanted && restart()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => wanted && change.affectsConfiguration("skillhone.path") && restart(),
    ),
  );

  vscode.workspace.textDocuments.forEach(startFor);
  for (const pattern of SIGNS) {
    if (!wanted && (await vscode.workspace.findFiles(pattern, "**/node_modules/**", 1)).length > 0) {
      await restart();
    }
  }
}

export function deactivate(): Promise<void> | undefined {
  return server?.dispose();
}
