"""MCP servers and language servers, in `.mcp.json`, `.lsp.json` or a manifest."""

from skillhone.syntax.schema import Shape

_STRING = Shape("string")
_PROGRAM = {
    "command": Shape(
        "string", "The program alone. No shell reads it.", pattern="(?s).+", expects="a program"
    ),
    "args": Shape("list", "The program's arguments.", items=_STRING),
    "env": Shape("object", "Variables for the program. `${NAME}` is filled in.", items=_STRING),
}
_TIMEOUT = Shape("number", "Milliseconds that a tool call may take.")
_REMOTE = Shape(
    "object",
    "A server at a URL.",
    fields={
        "url": Shape("string", "The server's address. `${NAME}` is filled in."),
        "headers": Shape("object", "Sent with each request. `${NAME}` is filled in.", items=_STRING),
        "headersHelper": Shape("string", "A command that prints further headers as JSON."),
        "oauth": Shape("object", "The client's registration with the server."),
        "timeout": _TIMEOUT,
    },
    required=("url",),
)
TRANSPORTS = {
    "stdio": Shape(
        "object",
        "A program on this machine.",
        fields={**_PROGRAM, "timeout": _TIMEOUT},
        required=("command",),
    ),
    **dict.fromkeys(["http", "streamable-http", "sse", "ws"], _REMOTE),
}
MCP_SERVER = Shape(
    "object",
    "One MCP server. Its tools are named `mcp__<server>__<tool>`.",
    fields={
        "type": Shape("string", "How the server is reached. `stdio` if absent.", values=tuple(TRANSPORTS))
    },
    tag="type",
    variants=TRANSPORTS,
    default_variant="stdio",
)
MCP_FILE = Shape(
    "object",
    fields={"mcpServers": Shape("object", "The servers, by name.", items=MCP_SERVER)},
    required=("mcpServers",),
)
# A project's server of this name is skipped.
RESERVED_SERVERS = ("workspace",)

# Any other key makes the server invalid.
LSP_SERVER = Shape(
    "object",
    "One language server.",
    fields={
        **_PROGRAM,
        "command": _PROGRAM["command"]._replace(
            pattern=r"(?s)/.*|[^ ]+", expects="one program, with its arguments under `args`"
        ),
        "extensionToLanguage": Shape(
            "object", "From each file ending, such as `.go`, to its language.", items=_STRING
        ),
        "transport": Shape("string", "How the server is reached.", values=("stdio", "socket")),
        "initializationOptions": Shape("any", "Sent to the server when it starts."),
        "settings": Shape("any", "Sent to the server as its configuration."),
        "workspaceFolder": Shape("string", "The folder that the server works on."),
        "startupTimeout": Shape("number", "Milliseconds to wait for the server to start."),
        "shutdownTimeout": Shape("number", "Milliseconds to wait for the server to stop."),
        "requestTimeout": Shape("number", "Milliseconds to wait for an answer."),
        "restartOnCrash": Shape("boolean", "Whether a server that crashes is started again."),
        "maxRestarts": Shape("number", "How often it is started again."),
        "diagnostics": Shape("boolean", "Whether Claude is told of the server's findings."),
    },
    required=("command", "extensionToLanguage"),
)
LSP_FILE = Shape("object", items=LSP_SERVER)
