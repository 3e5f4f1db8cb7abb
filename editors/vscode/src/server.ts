// Runs the language server, and shows its state.

import * as os from "node:os";
import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient, ShowMessageRequest, State } from "vscode-languageclient/node";
import { ask, showDocument } from "./dialogs";
import { locate } from "./locate";
import type { Argument, Outcome, Test } from "./protocol";

// By path, since SKILL.md and agents have language ids of their own. A manifest can give any name to
// an agent or a hooks file, so the server decides which of these files are its own.
const DOCUMENTS = [
  { scheme: "file", pattern: "**/*.{md,MD,json,yaml,yml}" },
  { scheme: "file", pattern: "**/{skillhone,pyproject}.toml" },
  // Hook scripts. One that lies elsewhere is checked when it is saved.
  { scheme: "file", pattern: "**/{.claude,hooks,scripts}/**/*.{sh,bash,py,js,mjs,cjs,ts}" },
];

export class Server {
  readonly log = vscode.window.createOutputChannel("skillhone", { log: true });
  readonly tests = new vscode.EventEmitter<Test[]>();
  private readonly status = vscode.window.createStatusBarItem("skillhone", vscode.StatusBarAlignment.Right);
  private client: LanguageClient | undefined;
  /** Whether it has ever been asked to start. */
  wanted = false;
  private turn = Promise.resolve();

  constructor() {
    this.status.name = "skillhone";
    this.status.command = "skillhone.showLog";
  }

  /** Restarts take turns, so that two quick changes of a setting leave one server. */
  restart(): Promise<void> {
    this.wanted = true;
    this.turn = this.turn.then(() => this.stop()).then(() => this.start());
    return this.turn;
  }

  /** Gives nothing if the server is not running, which has been reported, or if the token is cancelled. */
  async execute(
    command: string,
    argument: Argument,
    token?: vscode.CancellationToken,
  ): Promise<Outcome | undefined> {
    await (this.client ? this.turn : this.restart());
    const params = { command, arguments: [argument] };
    return this.client?.sendRequest(ExecuteCommandRequest.type, params, token).catch((error) => {
      if (!token?.isCancellationRequested) {
        throw error;
      }
    });
  }

  async dispose(): Promise<void> {
    await this.turn;
    await this.stop();
    this.tests.dispose();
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
        initializationOptions: { trusted: vscode.workspace.isTrusted, tests: true },
        middleware: { window: { showDocument } },
      },
    );
    this.client = client;
    client.onNotification("skillhone/tests", ({ tests }: { tests: Test[] }) => this.tests.fire(tests));
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) {
        // Starting sets the library's own handler.
        client.onRequest(ShowMessageRequest.type, ask);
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
    this.tests.fire([]);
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
