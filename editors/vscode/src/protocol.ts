// What the server's job commands take and give. docs/editor-jobs.md describes it.

export interface Argument {
  uri?: string;
  scope?: "plugin" | "workspace";
  query?: string;
  case?: string;
  line?: number;
}

export interface Outcome {
  status: "passed" | "failed" | "error" | "cancelled";
  message: string;
  verdicts: { group: string; name: string; outcome: "pass" | "fail" | "error"; message: string }[];
}

/** Such as a routing query, whose group is its skill, or a suite's case, whose group is its plugin. */
export interface Test {
  root: string;
  kind: string;
  group: string;
  name: string;
  uri: string;
  line: number;
  command: string;
  argument: Argument;
  groupArgument: Argument;
  /** Its saved result, whoever started the run. */
  last: { outcome: "pass" | "fail" | "error"; message: string; stale: boolean } | null;
}
