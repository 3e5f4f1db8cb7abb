// Routing queries and suite cases in the Testing view: a branch for each job, then a group, then the tests.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Argument, Outcome, Test } from "./protocol";
import type { Server } from "./server";

const ROUTING = "skillhone.runRouting";

/** Running an item is one command, so a whole group asks for consent once. */
interface Job {
  command: string;
  argument: Argument;
  test?: Test;
}

export class TestView {
  private readonly controller = vscode.tests.createTestController("skillhone", "skillhone");
  private readonly jobs = new WeakMap<vscode.TestItem, Job>();
  private readonly listener: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, this.run.bind(this), true);
    this.listener = server.tests.event((tests) => this.show(tests));
  }

  dispose(): void {
    this.listener.dispose();
    this.controller.dispose();
  }

  private show(tests: Test[]): void {
    const kept = new Set<vscode.TestItem>();
    // Items are reused, since a run that is under way holds on to them.
    const item = (parent: vscode.TestItemCollection, id: string, label: string, job: Job) => {
      const uri = job.test && vscode.Uri.parse(job.test.uri);
      const found = parent.get(id) ?? this.controller.createTestItem(id, label, uri);
      if (!parent.get(id)) {
        parent.add(found);
      }
      this.jobs.set(found, job);
      kept.add(found);
      return found;
    };
    for (const test of tests) {
      const { command, root, group, name, line } = test;
      const isRouting = command === ROUTING;
      const branch = item(
        this.controller.items,
        `${command} ${root}`,
        isRouting ? "Routing" : "Eval suites",
        {
          command,
          argument: { uri: root, scope: "workspace" },
        },
      );
      branch.description = path.basename(vscode.Uri.parse(root).fsPath);
      const { uri } = test.argument;
      const parent = item(branch.children, isRouting ? `${uri}` : group, group, {
        command,
        argument: { uri, scope: isRouting ? undefined : "plugin" },
      });
      // VS Code refuses an id with NUL, which JSON spells out.
      const leaf = item(parent.children, JSON.stringify([test.uri, name]), name, { ...test, test });
      leaf.range = new vscode.Range(line, 0, line, 0);
    }
    prune(this.controller.items, kept);
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const run = this.controller.createTestRun(request);
    const chosen = request.include ?? children(this.controller.items);
    try {
      for (const item of chosen.flatMap((each) => without(each, request.exclude ?? []))) {
        const job = this.jobs.get(item);
        if (!job || token.isCancellationRequested) {
          break;
        }
        const tests = leaves(item);
        for (const test of tests) {
          run.enqueued(test);
        }
        const outcome = await this.server.execute(job.command, job.argument, run.token);
        run.appendOutput(`${outcome?.message || "cancelled"}\r\n`);
        for (const test of tests) {
          this.record(run, test, outcome);
        }
        if (!outcome || outcome.status === "cancelled") {
          break;
        }
      }
    } finally {
      run.end();
    }
  }

  private record(run: vscode.TestRun, item: vscode.TestItem, outcome: Outcome | undefined): void {
    const test = this.jobs.get(item)?.test;
    const verdict = outcome?.verdicts.find(({ group, name }) => group === test?.group && name === test.name);
    if (verdict?.outcome === "pass") {
      run.passed(item);
    } else if (verdict?.outcome === "fail") {
      run.failed(item, new vscode.TestMessage(verdict.message));
    } else if (outcome?.status === "error") {
      run.errored(item, new vscode.TestMessage(verdict?.message ?? outcome.message));
    } else {
      run.skipped(item);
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
  const holdsOne = hidden.some((each) => each.parent === item || each.parent?.parent === item);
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
