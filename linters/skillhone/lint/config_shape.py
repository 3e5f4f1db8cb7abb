"""Every key of the config. Checking it, its JSON schema and completion in the editor all read this."""

from skillhone.base.wording import listed
from skillhone.claude.known.kinds import COMPONENTS, CONFIGS
from skillhone.lint.findings import SEVERITIES
from skillhone.syntax.schema import Shape

RATES = ("input", "output", "cache-read", "write-5m", "write-1h")


def _text(doc: str = "", names: str = "") -> Shape:
    return Shape("string", doc, pattern=r"[^\x00]+", expects="text in quotes", names=names)


def _one_of(values: tuple[str, ...], doc: str = "") -> Shape:
    return Shape("string", doc, values=values, expects=listed(values, "or"))


def _list(doc: str, items: Shape | None = None) -> Shape:
    return Shape("list", doc, expects='a list such as ["a", "b"]', items=items or _text())


def _count(doc: str) -> Shape:
    return Shape("integer", doc, expects="a number above 0, with no fraction", above=0)


def _table(doc: str, fields: dict[str, Shape], required: tuple[str, ...] = ()) -> Shape:
    return Shape("object", doc, expects="a table", fields=fields, required=required)


def _tables(doc: str, key: str, items: Shape) -> Shape:
    return Shape("list", doc, expects=f"a list of tables, each headed [[{key}]]", items=items)


_RULE = _text(names="rule")
_SEVERITY = Shape(
    "object",
    "A severity, or `off`, by rule. A name outranks a prefix.",
    expects="a table of rules",
    items=_one_of((*SEVERITIES, "off")),
    names="rule",
)
_OVERRIDE = _table(
    "Rules that differ for some paths.",
    {
        "paths": _list("Where this applies, in the syntax of `.gitignore`."),
        "ignore": _list("Rules that are off there.", _RULE),
        "severity": _SEVERITY,
    },
    required=("paths",),
)
_RATE = Shape("number", "US dollars per million tokens.", expects="a number of US dollars per million tokens")
_PRICE = _table("The rates of one model.", dict.fromkeys(RATES, _RATE), required=("input", "output"))
_FIELD = _table(
    "Limits on a field, where it is present.",
    {
        "type": _one_of(("string", "number", "boolean", "list", "object"), "The kind of value."),
        "pattern": _text("A regular expression that the whole value, or each item of a list, must match."),
        "min-length": _count("The fewest characters, or items of a list."),
        "max-length": _count("The most characters, or items of a list."),
        "same-as": _one_of(
            ("path", "marketplace"),
            "It must equal the name of its file or folder, or this field of its plugin's marketplace entry.",
        ),
    },
)
_POLICY = _table(
    "A house rule.",
    {
        "name": Shape(
            "string",
            "The rule's name, for findings, comments and `skillhone explain`.",
            pattern="[a-z0-9][a-z0-9-]{0,63}",
            expects="up to 64 lower-case letters, digits and hyphens",
        ),
        "message": _text("Why the rule exists, or what to do. It ends each finding."),
        "severity": _one_of(SEVERITIES, "By default `error`."),
        "kinds": _list(
            "The kinds of file that it checks. By default skills.",
            _one_of((*COMPONENTS.split(), *CONFIGS.split())),
        ),
        "paths": _list("Where it applies, in the syntax of `.gitignore`. By default everywhere."),
        "require-fields": _list(
            "Fields that must have a value, such as `metadata.owner` or `plugins.*.category`."
        ),
        "forbid-fields": _list("Fields that must not be set."),
        "fields": Shape(
            "object", "Limits, by the name of a field.", expects="a table of fields", items=_FIELD
        ),
        "name-pattern": _text("A regular expression for `name`, and for the name of the file or folder."),
        "require-files": _list("Files or folders that must be in the skill, plugin or marketplace."),
        "forbid-files": _list("Files or folders that must not be in the skill, plugin or marketplace."),
        "require-headings": _list("Headings that the body must have: `Usage` at any level, or `## Usage`."),
        "require-text": _list("Regular expressions that must each match somewhere in the file."),
        "forbid-text": _list("Regular expressions that must match nowhere in the file."),
        "allow-text": _list("Regular expressions for exceptions to `forbid-text`."),
        "forbid-tools": _list("Tools that must not be granted, such as `Bash(rm *)`.", _text(names="tool")),
        "max-lines": _count("The most lines in the file."),
        "max-body-length": _count("The most characters below the frontmatter."),
        "min-body-length": _count("The fewest characters below the frontmatter."),
    },
    required=("name", "message"),
)
CONFIG = _table(
    "The settings of skillhone.",
    {
        "select": _list("Only these rules. A rule is a name, an id such as `S8`, or `prefix-*`.", _RULE),
        "ignore": _list("Not these rules, nor these checks of `skillhone transcript`.", _RULE),
        "severity": _SEVERITY,
        "overrides": _tables(
            "`ignore` and `severity` for some paths. The last match wins.", "overrides", _OVERRIDE
        ),
        "policy": _tables("House rules.", "policy", _POLICY),
        "exclude": _list("Paths that are never checked, in the syntax of `.gitignore`."),
        "include": _list("Paths to check although they would be left alone. `exclude` wins."),
        "extra-tools": _list("Tool names to accept besides those that skillhone knows."),
        "portable": Shape("boolean", "Turns on the `portable-*` rules.", expects="true or false"),
        "listing-budget": _count(
            "Characters in the skill listing. By default the project's settings decide."
        ),
        "coverage-threshold": Shape(
            "number",
            "The percentage of skills that must have evals.",
            expects="a number from 0 to 100",
            at_most=100,
        ),
        "intended-overlaps": Shape(
            "list",
            "Pairs of skills that `skillhone overlap` leaves alone.",
            expects='a list of pairs such as [["a", "b"]]',
            items=_list("Two skills."),
        ),
        "prices": Shape("object", "Prices, by model.", expects="a table of models", items=_PRICE),
        "baseline": _text("Where the baseline is kept. By default `skillhone-baseline.json`."),
    },
)
