"""CLAUDE.md and its imports, rules and output styles."""

from skillhone.syntax.schema import Shape

MEMORY_NAMES = ("CLAUDE.md", "CLAUDE.local.md")
MAX_IMPORT_HOPS = 4
# Claude Code imports a file with no ending, or with one from a long list. These were seen on either side.
IMPORTED_ENDINGS = (
    ".md", ".txt", ".rst", ".adoc", ".org", ".json", ".yaml", ".yml", ".toml", ".xml", ".csv", ".html",
    ".css", ".js", ".ts", ".tsx", ".vue", ".py", ".sh", ".sql", ".go", ".rs", ".java", ".rb", ".php",
    ".graphql",
)  # fmt: skip
SKIPPED_ENDINGS = (
    ".mdx", ".mdc", ".markdown", ".jsonc", ".prisma", ".tf", ".tsv", ".ipynb", ".example", ".pdf",
    ".svg", ".png",
)  # fmt: skip

RULE = Shape(
    "object",
    fields={
        "paths": Shape(
            "string list",
            "Globs. The rule loads once Claude reads a file that matches. Without them it always loads.",
            items=Shape("string"),
        )
    },
)
OUTPUT_STYLE = Shape(
    "object",
    fields={
        "name": Shape("string", "What `outputStyle` must say, in exact case. The file's name if absent."),
        "description": Shape("string", "Shown where the user picks a style."),
        "keep-coding-instructions": Shape("flag", "Keeps the system prompt's part on writing software."),
        "force-for-plugin": Shape("flag", "Applies a plugin's style whenever the plugin is on."),
    },
)
# In any case.
BUILTIN_STYLES = ("default", "Concise", "Explanatory", "Learning", "Proactive")
