import gc
import io
import json
from concurrent.futures import Future

from pygls.io_ import StdoutWriter

from skillhone.server.app import create
from support.editor_files import DEPLOY, skill


async def test_edits_leave_nothing_behind(files):
    protocol = create().protocol
    protocol.set_writer(StdoutWriter(io.BytesIO()))
    uri = (files / DEPLOY).as_uri()

    def send(method, params, **more):
        text = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more})
        protocol.handle_message(json.loads(text, object_hook=protocol.structure_message))

    def alive_after(edits):
        for version in range(edits):
            changes = [{"text": skill("deploy", f"[it](gone-{version}.md)")}]
            send(
                "textDocument/didChange",
                {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes},
            )
        gc.collect()
        return sum(type(each) is Future or type(each).__name__ == "Document" for each in gc.get_objects())

    send("initialize", {"rootUri": files.as_uri(), "capabilities": {}}, id=1)
    send("initialized", {})
    send(
        "textDocument/didOpen",
        {"textDocument": {"uri": uri, "languageId": "skill", "version": 0, "text": ""}},
    )
    assert alive_after(100) == alive_after(200)


def test_it_exits_quietly_when_the_editor_goes(skillhone):
    done = skillhone("server", "--stdio")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_requests_out_of_turn_are_refused():
    protocol, output = create().protocol, io.BytesIO()
    protocol.set_writer(StdoutWriter(output), include_headers=False)
    search, start = ("workspace/symbol", {"query": ""}), ("initialize", {"capabilities": {}})
    codes = []
    for number, (method, params) in enumerate([search, start, start, search, ("shutdown", None), search]):
        text = json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        sent = output.tell()
        protocol.handle_message(json.loads(text, object_hook=protocol.structure_message))
        codes.append(json.loads(output.getvalue()[sent:]).get("error", {}).get("code"))
    assert codes == [-32002, None, -32600, None, None, -32600]
