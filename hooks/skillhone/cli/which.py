"""List the skills that compete for a prompt, by the words that they share with it.

It works offline, and lists candidates only. To learn what Claude picks, use `skillhone routing`.

Examples:
  skillhone which "open a pull request for this branch"
  skillhone which "review this contract" "draft an NDA" --limit 10 --format json
"""

import argparse
import json

from skillhone.base.escape import for_terminal
from skillhone.cli.arguments import add_format, number
from skillhone.cli.overlap import input as overlap_input
from skillhone.cli.session import add_installed, open_session
from skillhone.jobs.layout import aligned
from skillhone.overlap.candidates import Candidates, candidates


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prompts", nargs="+", metavar="PROMPT", help="what a user might ask, in quotes")
    overlap_input.add_catalog_options(parser)
    parser.add_argument(
        "--limit",
        type=number(int, 0),
        default=5,
        metavar="N",
        help="skills for each prompt (default: 5; 0 for all)",
    )
    add_installed(parser)
    add_format(parser.add_argument, ["text", "json"])


def run(args: argparse.Namespace) -> int:
    workspace, _, skills = overlap_input.open_catalog(args, whole=args.installed)
    if args.installed:
        session = open_session(workspace, dict.fromkeys(skill.scope for skill in skills), installed=True)
        loaded = {skill.path: skill for skill in session.components if skill.kind == "skill"}
        skills = list(({skill.path: skill for skill in skills} | loaded).values())
    results, faulty = candidates(args.prompts, skills, workspace.root, args.limit or len(skills))
    overlap_input.warn_of_faults(faulty)
    if args.format == "json":
        print(json.dumps({"results": [_as_json(result) for result in results]}, indent=2))
        return 0
    for result in results:
        print("\n".join(map(for_terminal, _as_text(result))), end="\n\n")
    print("These candidates share words with the prompt. To test what Claude picks, run `skillhone routing`.")
    return 0


def _as_json(result: Candidates) -> dict[str, object]:
    return {
        "prompt": result.prompt,
        "skills": [
            {"path": skill.folder, "name": skill.qualified_name, "score": score}
            for skill, score in result.matches
        ],
        "unlisted": [{"path": skill.folder, "reason": reason} for skill, reason in result.unlisted],
    }


def _as_text(result: Candidates) -> list[str]:
    lines = [f'{"Candidates" if result.matches else "No candidates"} for "{result.prompt}"']
    lines += aligned(
        ("", f"{score:.2f}", skill.qualified_name, skill.folder) for skill, score in result.matches
    )
    lines += [
        f"  {skill.folder} matches, but is not offered to Claude: {why}" for skill, why in result.unlisted
    ]
    return lines
