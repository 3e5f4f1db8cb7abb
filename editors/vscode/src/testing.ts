// The server's tests in the Testing view: a branch for each kind, then a group, then the tests.
// The view shows only the results that the server has saved, so it agrees with the lenses and diagnostics.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Argument, Test } from "./protocol";
import type { Server } from "./server";

/** Running an item is one command, so a whole group asks for consent once. */
interface Job {
  command: string;
  argument: Argument;
  last?: Test["last"];
}

export class TestView {
  private readonly controller = vscode.tests.createTestController("skillhone", "skillhone");
  private readonly jobs = new WeakMap<vscode.TestItem, Job>();
  private readonly listeners: vscode.Disposable[];
  private profile: vscode.TestRunProfile | undefined;
  private runsUnderWay = 0;

  constructor(private readonly server: Server) {
    this.listeners = [
      server.tests.event((tests) => this.show(tests)),
      vscode.workspace.onDidChangeTextDocument(() => this.offerRun()),
      vscode.workspace.onDidCloseTextDocument(() => this.offerRun()),
      vscode.commands.registerCommand("skillhone.runDraft", (item?: vscode.TestItem) =>
        this.run(new vscode.TestRunRequest(item?.id ? [item] : undefined)),
      ),
    ];
    this.offerRun();
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.controller).dispose();
  }

  /** VS Code saves every file before it runs a profile. While there is a draft, our own buttons stand in. */
  private offerRun(): void {
    const hasDraft = vscode.workspace.textDocuments.some(
      (document) => document.isDirty && !document.isUntitled,
    );
    if (hasDraft) {
      this.profile?.dispose();
      this.profile = undefined;
    } else {
      this.profile ??= this.controller.createRunProfile(
        "Run",
        vscode.TestRunProfileKind.Run,
        (request) => this.run(request),
        true,
      );
    }
    void vscode.commands.executeCommand(
      "setContext",
      "skillhone.hasDraft",
      hasDraft && this.controller.items.size > 0,
    );
  }

  private show(tests: Test[]): void {
    const kept = new Set<vscode.TestItem>();
    let resultsChanged = false;
    // Items are reused, since a run that is under way holds on to them.
    const item = (parent: vscode.TestItemCollection, id: string, label: string, job: Job, uri?: string) => {
      const found =
        parent.get(id) ?? this.controller.createTestItem(id, label, uri ? vscode.Uri.parse(uri) : undefined);
      if (!parent.get(id)) {
        parent.add(found);
      }
      resultsChanged ||=
        JSON.stringify(this.jobs.get(found)?.last ?? null) !== JSON.stringify(job.last ?? null);
      this.jobs.set(found, job);
      kept.add(found);
      return found;
    };
    for (const test of tests) {
      const { command, root, kind, group, groupArgument, name, uri, line } = test;
      const branch = item(this.controller.items, `${command} ${root}`, kind, {
        command,
        argument: { uri: root },
      });
      branch.description = path.basename(vscode.Uri.parse(root).fsPath);
      // Two folders may hold skills of one name. A group with a scope is reached from any of its files.
      const groupId = groupArgument.scope ? group : `${groupArgument.uri}`;
      const parent = item(branch.children, groupId, group, { command, argument: groupArgument });
      // VS Code refuses an id with NUL, which JSON spells out.
      const leaf = item(parent.children, JSON.stringify([uri, name]), name, test, uri);
      leaf.range = new vscode.Range(line, 0, line, 0);
    }
    prune(this.controller.items, kept);
    this.offerRun();
    if (resultsChanged && this.runsUnderWay === 0) {
      const quietly = new vscode.TestRunRequest(undefined, undefined, undefined, false, true);
      this.finish(this.controller.createTestRun(quietly, "Saved results", false));
    }
  }

  private async run(request: vscode.TestRunRequest): Promise<void> {
    const run = this.controller.createTestRun(request, undefined, false);
    const chosen = request.include ?? children(this.controller.items);
    this.runsUnderWay += 1;
    try {
      for (const item of chosen.flatMap((part) => without(part, request.exclude ?? []))) {
        const job = this.jobs.get(item);
        if (!job || run.token.isCancellationRequested) {
          break;
        }
        for (const test of leaves(item)) {
          run.enqueued(test);
        }
        const outcome = await this.server.execute(job.command, job.argument, run.token);
        run.appendOutput(`${(outcome?.message || "cancelled").replaceAll("\n", "\r\n")}\r\n`);
        if (!outcome || outcome.status === "cancelled") {
          break;
        }
      }
    } finally {
      this.runsUnderWay -= 1;
      this.finish(run);
    }
  }

  /** Ends a run with every test's saved result. VS Code dims those that are stale, or are saved no more. */
  private finish(run: vscode.TestRun): void {
    const outdated: vscode.TestItem[] = [];
    for (const test of children(this.controller.items).flatMap(leaves)) {
      const last = this.jobs.get(test)?.last;
      if (last?.outcome === "pass") {
        run.passed(test);
      } else if (last?.outcome === "fail") {
        run.failed(test, new vscode.TestMessage(last.message));
      } else if (last) {
        run.errored(test, new vscode.TestMessage(last.message));
      }
      if (!last || last.stale) {
        outdated.push(test);
      }
    }
    run.end();
    if (outdated.length > 0) {
      this.controller.invalidateTestResults(outdated);
    }
  }
}

function children(items: vscode.TestItemCollection): vscode.TestItem[] {
  return [...items].map(([, item]) => item);
}

function leaves(item: vscode.TestItem): vscode.TestItem[] {
  return item.children.size === 0 ? [item] : children(item.children).flatMap(leaves);
}

/** The largest parts of an item that hold no test which the user has hidden. */
function without(item: vscode.TestItem, hidden: readonly vscode.TestItem[]): vscode.TestItem[] {
  if (hidden.includes(item)) {
    return [];
  }
  const holdsOne = hidden.some((test) => test.parent === item || test.parent?.parent === item);
  return holdsOne ? children(item.children).flatMap((child) => without(child, hidden)) : [item];
}

function prune(items: vscode.TestItemCollection, kept: Set<vscode.TestItem>): void {
  for (const item of children(items)) {
    if (kept.has(item)) {
      prune(item.children, kept);
    } else {
      items.delete(item.id);
    }
  }
}
