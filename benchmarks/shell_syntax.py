"""Holds the shell parser against `bash -n`, which reads a script and runs nothing.

    python benchmarks/shell_syntax.py FOLDER...

Each distinct `.sh` and `.bash` file is judged as it is, and again with one closing word or quote taken out.
"""

import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from skillhone.syntax.shell import parse


def is_valid(text: str) -> bool:
    checked = subprocess.run(["bash", "-O", "extglob", "-n"], input=text.encode(), capture_output=True)
    # After an error inside `[[ ]]`, bash stops reading and still exits with 0.
    return checked.returncode == 0 and all(b"warning" in line for line in checked.stderr.splitlines())


def damaged(text: str) -> str:
    marks = list(re.finditer(r"\b(?:fi|done|esac|then|do)\b|[\"')}]", text))
    if not marks:
        return text
    mark = random.Random(text).choice(marks)
    return text[: mark.start()] + text[mark.end() :]


def main() -> int:
    scripts = {
        path.read_text(errors="replace"): path
        for folder in sys.argv[1:]
        for path in sorted(Path(folder).rglob("*"))
        if path.suffix in (".sh", ".bash") and path.is_file()
    }
    counts: Counter[tuple[str, bool, bool]] = Counter()
    for text, path in scripts.items():
        for form, source in (("as saved", text), ("damaged", damaged(text))):
            valid, fault = is_valid(source), parse(source).fault
            counts[form, valid, bool(fault)] += 1
            if valid and fault:
                line = source.count("\n", 0, parse(source).fault_at) + 1
                print(f"{path}:{line} ({form}): {fault}")
    for form in ("as saved", "damaged"):
        false, caught = counts[form, True, True], counts[form, False, True]
        print(
            f"{form}: {false} false errors in {false + counts[form, True, False]} valid scripts, "
            f"{caught} of {caught + counts[form, False, False]} invalid ones caught"
        )
    return int(counts["as saved", True, True] > 0)


if __name__ == "__main__":
    sys.exit(main())
