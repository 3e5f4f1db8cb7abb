// How the server's questions and reports are shown.

import * as vscode from "vscode";
import {
  type MessageActionItem,
  MessageType,
  type ShowDocumentParams,
  type ShowDocumentResult,
  type ShowMessageRequestParams,
} from "vscode-languageclient/node";

/** A notification would run a plan's lines together, and has no room for twenty sessions. */
export async function ask(params: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  const titles = (params.actions ?? []).map((action) => action.title);
  const [question = "", ...details] = params.message.split("\n");
  const title =
    params.type === MessageType.Warning
      ? // A dialog brings its own Cancel.
        await vscode.window.showWarningMessage(
          question,
          { modal: true, detail: details.join("\n") },
          ...titles.slice(0, 1),
        )
      : await vscode.window.showQuickPick(titles, { title: question, ignoreFocusOut: true });
  return title ? { title } : null;
}

/** A report opens beside the file that is being edited. */
export async function showDocument(params: ShowDocumentParams): Promise<ShowDocumentResult> {
  const uri = vscode.Uri.parse(params.uri);
  const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  if (params.takeFocus) {
    await vscode.window.showTextDocument(uri);
  } else if (uri.path.endsWith(".md")) {
    await vscode.commands.executeCommand("vscode.openWith", uri, "vscode.markdown.preview.editor", beside);
  } else {
    await vscode.window.showTextDocument(uri, beside);
  }
  return { success: true };
}
