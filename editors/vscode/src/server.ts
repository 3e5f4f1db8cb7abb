// Runs the language server, and shows its state.

import * as os from "node:os";
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { locate } from "./locate";

// By path, since SKILL.md and agents have language ids of their own. A manifest can give any name to
// an agent or a hooks file, so the server decides which of these files are its own.
const DOCUMENTS = [
  { scheme: "file", pattern: "**/*.{md,MD,json,yaml,yml}" },
  { scheme: "file", pattern: "**/skillhone.toml" },
];

export class Server {
  readonly log = vscode.window.createOutputChannel("skillhone", { log: true });
  private readonly status = vscode.window.createStatusBarItem("skillhone", vscode.StatusBarAlignment.Right);
  private client: LanguageClient | undefined;
  private turn = Promise.resolve();

  constructor() {
    this.status.name = "skillhone";
    this.status.command = "skillhone.showLog";
  }

  /** Restarts take turns, so that two quick changes of a setting leave one server. */
  restart(): Promise<void> {
    this.turn = this.turn.then(() => this.stop()).then(() => this.start());
    return this.turn;
  }

  async dispose(): Promise<void> {
    await this.turn;
    await this.stop();
    this.status.dispose();
    this.log.dispose();
  }

  private async start(): Promise<void> {
    const found = locate();
    if ("problem" in found) {
      this.fail(found.problem);
      return;
    }
    this.log.info(`Starting ${found.program}`);
    const client = new LanguageClient(
      "skillhone",
      { command: found.program, args: ["server"], options: { cwd: os.homedir() } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        initializationOptions: { trusted: vscode.workspace.isTrusted },
      },
    );
    this.client = client;
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) {
        this.show("check", `Running ${found.program}`);
      } else if (newState === State.Starting) {
        this.show("sync~spin", `Starting ${found.program}`);
      } else {
        this.show("error", "The server has stopped. Click for its log.");
      }
    });
    try {
      await client.start();
    } catch (error) {
      this.fail(`${found.program} did not start: ${error}`);
    }
  }

  private async stop(): Promise<void> {
    await this.client?.dispose().catch((error) => this.log.warn(`The server did not stop cleanly: ${error}`));
    this.client = undefined;
  }

  private show(icon: string, tooltip: string): void {
    this.status.text = `$(${icon}) skillhone`;
    this.status.tooltip = tooltip;
    this.status.show();
  }

  private fail(problem: string): void {
    this.log.error(problem);
    this.show("error", problem);
    void vscode.window.showErrorMessage(problem, "Open Setting", "Try Again").then((choice) => {
      if (choice === "Open Setting") {
        void vscode.commands.executeCommand("workbench.action.openSettings", "skillhone.path");
      } else if (choice === "Try Again") {
        void this.restart();
      }
    });
  }
}
