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

/** A routing query or a suite's case. Its group is its skill or its plugin. */
export interface Test {
  root: string;
  group: string;
  name: string;
  uri: string;
  line: number;
  command: string;
  argument: Argument;
}
