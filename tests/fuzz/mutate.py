"""Small random changes to text, aware of lines, `key: value` pairs and JSON."""

import json
import re

PIECES = [
    *"\"'`\\/()[]{}<>|&;:,.*+?!#$%@^~=-_ \t\n\r\0",
    *"\u00a0\u0085\u2028\u200b\ufeff\ufffd\ud83d😀é²٣İß—“漢",
    *("\r\n", "---", "\n---\n", "\n  ", "\n- ", ": ", " #", "```", "\n```!\n", "!`", "](", "<!--", "-->"),
    *("&a ", "*a", "<<: ", "? ", "!!int ", "!!binary ", "|\n ", ">-\n ", "\\u0000", "\\ud800", "//", "/*"),
    *("$1", "$ARGUMENTS", "$ARGUMENTS[", "${", "$(", "$((", "<<E\n", "&&", "||", "../", "./", "~/", "**"),
    *("${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PROJECT_DIR/", "${CLAUDE_SKILL_DIR}/", "mcp__", ":*", "(?", "{2,}"),
    *("if ", "; then ", "; fi", "for a in ", "; do ", "; done", "case ", " esac", "[[ ", " ]]", "exit "),
    *("bash -c ", "python3 ", "env ", "cd ", "jq ", "echo ", "# skillhone: ignore ", "x" * 300, "9" * 5000),
]
VALUES = [
    *(None, True, False, 0, -1, 1.5, 1e308, 10**30, 10**400, "", " ", "*", ".", "./", "\0", "\ud800", "a\nb"),
    *([], {}, [[]], [{}], [None], [1], [""], {"": ""}, {"a": []}, {"a": None}),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"),
]
YAML_VALUES = ["", "~", "yes", ".inf", ".nan", "0x1F", "1e999", "2026-01-01", "&a [x]", "*a", "{1: 2}", "|"]


def mutate(text, other, random):
    """`other` is a second text, to borrow from."""
    for _ in range(random.choice((1, 1, 1, 2, 3, 6))):
        text = random.choice((_characters, _lines, _structure, _structure))(text, other, random)
    return text


def _characters(text, other, random):
    boundaries = [found.start() for found in re.finditer(r"\b|$", text)]
    start = random.choice(boundaries) if random.random() < 0.6 else random.randint(0, len(text))
    end = start + random.choice((0, 0, 0, 1, 1, 3, 10, 60))
    piece, old = random.choice(PIECES), text[start:end]
    word = random.choice(re.findall(r"\w+|\S+", other) or [""])
    new = random.choice((piece, piece, piece, piece * 2, piece * 70, word, word, "", old * 3, old.swapcase()))
    return text[:start] + new[:6000] + text[end:]


def _lines(text, other, random):
    if random.random() < 0.1:
        return random.choice((text.replace("\n", "\r\n"), "\ufeff" + text, text.rstrip(), text + other))
    lines = text.split("\n")
    at = random.randrange(len(lines))
    line, borrowed = lines[at], other.split("\n")
    borrowed = borrowed[random.randrange(len(borrowed)) :][: random.choice((1, 1, 2, 8))]
    lines[at : at + 1] = random.choice(
        ([], [line, line], [line, *borrowed], [line, *borrowed], borrowed, ["  " + line], [line.lstrip()])
    )
    return "\n".join(lines)


def _structure(text, other, random):
    """Change one value: in a JSON file, in a line of JSON, or after a key."""
    if isinstance(data := _json(text), dict | list):
        changed = _node(data, _json(other), random)
        return json.dumps(changed, indent=random.choice((None, 2)), ensure_ascii=random.random() < 0.5)
    lines = text.split("\n")
    at = random.randrange(len(lines))
    key, colon, _ = lines[at].partition(": ")
    if isinstance(data := _json(lines[at]), dict):
        lines[at] = json.dumps(_node(data, _json(random.choice(other.split("\n"))), random))
    elif colon:
        borrowed = random.choice(other.split("\n")).rpartition(": ")[2]
        odd = json.dumps(random.choice(VALUES))
        lines[at] = key + colon + random.choice((odd, random.choice(YAML_VALUES), borrowed))
    else:
        return _characters(text, other, random)
    return "\n".join(lines)


def _node(data, other, random):
    if not (slots := list(_slots(data))):
        return other
    parent, key = random.choice(slots)
    donor, donor_key = random.choice(list(_slots(other)) or slots)
    borrowed, roll = json.loads(json.dumps(donor[donor_key])), random.random()
    if roll < 0.3 and isinstance(parent[key], str):
        parent[key] = _characters(parent[key], str(borrowed), random)
    elif roll < 0.6:
        parent[key] = random.choice(VALUES)
    elif roll < 0.7:
        del parent[key]
    elif roll < 0.8:
        parent[key] = random.choice((borrowed, [parent[key]] * 2))
    elif isinstance(parent, dict):
        parent[str(donor_key)] = borrowed
    else:
        parent.append(random.choice((borrowed, parent[key])))
    return data


def _slots(data):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from _slots(data[key])


def _json(text):
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
