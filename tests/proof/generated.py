"""Seeded frontmatter, made of what authors write and of what YAML parsers disagree about."""

import random
import re

_PROSE = "Use when the user asks for a review of code " * 4
_ODD = "é 漢字 😀 ⚠️ 👩‍💻 — ‹x› 《y》 <b> <example> </example> a:b http://x.y/z 1.5 true null e.g. it's C#"
_SYNTAX = r""": x: # #1 - -- ... ? a, [ ] [a] {b} { } & &c * *d ! !e | > % @ ` `f` " "g" ' 'h' '' \ \n \d"""
WORDS = [
    *f"{_PROSE} {_ODD} {_SYNTAX}".split(),
    *['\\"', "\t", " ", "\xa0", "\u200b", "\u2028", "\x85", "\u3000"],
]
ESCAPES = r"\n \t \\ \" \/ \x41 \u00e9 \ud83d\ude00 \ud83d \U0001F600 \_ \N \e \0 \' \. \x4".split()  # noqa: SIM905
HEADERS = ["|", ">", "|-", ">-", "|+", ">+", "|2", "> # note", "| x"]
OTHER_LINES = [
    *["", "# note", "  # note", "\t# note", "\t", "  ", "...", "stray words", "key:value", "key :  value"],
    *[
        "a: &x one\nb: *x",
        "a: *nothing",
        "<<: {model: haiku}",
        "a: !!str 1",
        "a: !tag b",
        "k2: a: b",
    ],
    *["tags: [a, b]", "tags: [a, b,]", "tags: [a,\nb]", "tags: [\n  a,\n  b\n]", "tags: [a: b, c?, d:e]"],
    *["tags:\n- a\n- b", "tags:\n  - a\n - b", "tags:\n\t- a\n\t- b", "tags:\n  -\ta", "tags:\n  - @a"],
    *["meta: {a: 1, b}", "meta: {a:1}", 'meta: {"a":1}', "meta: {\n  a: 1\n}", "meta: {a: {{b}}}"],
    *[
        "meta:\n  a: b\n\tc: d",
        "meta:\n  a: b: c",
        "meta:\n  a: 'b\n  c'",
        "meta:\n  a: *",
        "a:\tb",
        "a: b\t",
    ],
    *["argument-hint: [a] [b]", "argument-hint: [a|b]", "argument-hint: <a> [b...]", "argument-hint: [a?]"],
    *[
        "argument-hint: [--a=<b>, ...]",
        "argument-hint: [?]",
        "argument-hint: [a:]",
        "a: -",
        "a: =",
        'a: "b" # c: d',
    ],
    *["disable-model-invocation: yes", "disable-model-invocation: true # note", "user-invocable: false"],
    *["paths: src/**", "paths: **/*.py", "memory: user", "when_to_use: 0", "when_to_use: [a, b]"],
]
TOOLS = [
    *["Read", "Bash", "Grep", "Glob", "Edit", "Write", "Task", "KillShell", "WebFetch", "Skill", "Monitor"],
    *[
        "Bash(git log *)",
        "Bash(a, b)",
        "Bash (x)",
        "Edit()",
        "Agent(a)",
        "Read(",
        "read",
        "LS",
        "Workflow",
        "*",
    ],
]


def text(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 5)))


def value(rng):
    indent = rng.choice(["  "] * 6 + ["", " ", "    ", "\t", "  \t"])
    lines = [text(rng) for _ in range(rng.randint(2, 3))]
    wrapped = (rng.choice(["\n", "\n", "\n\n", " \n"]) + indent).join(lines)
    plain = text(rng).replace("\\", "").replace('"', "")
    return rng.choice(
        [
            text(rng),
            text(rng),
            wrapped,
            f"\n{indent}{wrapped}",
            f'"{text(rng)}"',
            f'"{plain}{rng.choice(ESCAPES)}"' + rng.choice(["", "", " ", " # note", "#note"]),
            f'"{wrapped}"',
            f"'{rng.choice([text(rng), wrapped])}'",
            f"{rng.choice(HEADERS)}\n{indent}{wrapped}",
            f"{rng.choice(HEADERS[:4])}\n  {lines[0]}\n{indent}{lines[1]}",
            "a" * rng.randint(1528, 1536) + text(rng),
        ]
    )


def tool_list(rng):
    tools = rng.choices(TOOLS, k=rng.randint(0, 4))
    block = "".join(f"\n  - {tool}" for tool in tools)
    return rng.choice([", ".join(tools), " ".join(tools), f"[{', '.join(tools)}]", block])


def markdown(rng, name):
    lines = [f"description: {value(rng)}", *rng.choices(OTHER_LINES, k=rng.randint(0, 2))]
    if rng.random() < 0.1:
        lines.append(f"when_to_use: {value(rng)}")
    lines.append(f"name: {name}")
    rng.shuffle(lines)
    whole = "\n".join([rng.choice(["---"] * 20 + ["--- ", "\ufeff---"]), *lines, "---", f"# {text(rng)}", ""])
    if re.search(r">.*\n +\t", whole):  # A known difference: a folded block whose text starts with a tab.
        return markdown(rng, name)
    return whole.replace("\n", "\r\n") if rng.random() < 0.15 else whole


def components(seed, count, folder):
    """`count` skills, commands and agents each, as {path: text}."""
    rng = random.Random(seed)
    layouts = ("skills/s{}/SKILL.md", "commands/c{}.md", "agents/a{}.md")
    return {
        f"{folder}/{layout.format(number)}": markdown(rng, f"{layout[0]}{number}")
        for number in range(count)
        for layout in layouts
    }


def tool_agents(seed, count, folder):
    rng = random.Random(seed)
    files = {}
    for number in range(count):
        lines = [f"name: a{number}", "description: Works."]
        lines += [f"{key}: {tool_list(rng)}" for key in ("tools", "disallowedTools") if rng.random() < 0.7]
        lines += [line for line in ("memory: user", "background: true") if rng.random() < 0.15]
        files[f"{folder}/agents/a{number}.md"] = "\n".join(["---", *lines, "---", "Work."])
    return files
