import * as vscode from "vscode";
import { registerJobs } from "./jobs";
import { Server } from "./server";
import { TestView } from "./testing";

// Any Markdown or JSON file activates the extension, but the server starts only where one of these is.
const SIGNS = ["**/SKILL.md", "**/.claude-plugin/*.json", "**/.claude/**/*.{md,json}"];
// Other tools use these names too, so they count only once they are opened.
const HINTS = ["**/{hooks/hooks.json,.mcp.json,CLAUDE.md,CLAUDE.local.md}", "**/{agents,commands}/**/*.md"];

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const current = new Server();
  server = current;
  const restart = () => current.restart();
  const startFor = (document: vscode.TextDocument) => {
    const selector = [...SIGNS, ...HINTS].map((pattern) => ({ scheme: "file", pattern }));
    if (!current.wanted && vscode.languages.match(selector, document)) {
      void restart();
    }
  };

  context.subscriptions.push(
    ...registerJobs(current),
    new TestView(current),
    vscode.commands.registerCommand("skillhone.restart", restart),
    vscode.commands.registerCommand("skillhone.showLog", () => current.log.show()),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(() => current.wanted && restart()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => current.wanted && change.affectsConfiguration("skillhone.path") && restart(),
    ),
  );

  vscode.workspace.textDocuments.forEach(startFor);
  for (const pattern of SIGNS) {
    if (!current.wanted && (await vscode.workspace.findFiles(pattern, "**/node_modules/**", 1)).length > 0) {
      await restart();
    }
  }
}

export function deactivate(): Promise<void> | undefined {
  return server?.dispose();
}
