import json
import re
import shutil
from html.parser import HTMLParser

import pytest
import yaml

from support import sandbox, tools
from support.overlap import (
    CREATE_PR,
    DESCRIPTIONS,
    SUBMIT_PR,
    add_skill,
    judge_that,
    many_skills,
    marketplace,
    pairs_of,
)
from support.sandbox import write
from support.standin import say

COPY = "plugins/home/skills/copy"


@pytest.fixture(autouse=True)
def skills(project, standin):
    marketplace(project)
    standin.respond = judge_that()


@pytest.fixture
def git(project, home):
    def run(*arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        return sandbox.run("git", *identity, *arguments, cwd=project, env=sandbox.clean_env(home))

    run("init", "-b", "main")
    run("add", ".")
    run("commit", "-m", "Start")
    return run


def offline(skillhone, *arguments, **options):
    done = skillhone("overlap", "--offline", "--format", "json", *arguments, **options)
    assert done.returncode in (0, 1), done.stderr
    report = json.loads(done.stdout)
    found = [(each["skill_a"], each["skill_b"], each["severity"]) for each in report["findings"]]
    return done.returncode, found, report


def test_the_report_has_the_keys_of_cme(skillhone, project, standin):
    done = skillhone("overlap", "--plugins-dir", "plugins/", "--model", "claude-opus-5-6", standin=standin)
    assert done.returncode == 1
    assert "Merge them." in done.stdout
    report = json.loads((project / "overlap-report.json").read_text())
    assert re.fullmatch(r"[\d-]+T[\d:]+\+00:00", report["timestamp"])
    keys = ("model_used", "mode", "total_skills_analyzed", "new_skills_checked", "total_findings")
    assert [report[key] for key in keys] == ["claude-opus-5-6", "full-scan", 4, 0, 1]
    assert (
        report["findings"][0].items()
        >= {
            "skill_a": CREATE_PR,
            "skill_b": SUBMIT_PR,
            "functional_summary": "Both open pull requests.",
            "shared_tools": [],
            "severity": "high",
            "recommendation": "Merge them.",
            "explanation": "Same result.",
        }.items()
    )


@pytest.mark.parametrize(
    ("severity", "arguments", "status"),
    [
        ("low", [], 1),
        ("high", ["--plugin", "git", "--plugin", "d*"], 0),
        ("medium", ["--new-skill", SUBMIT_PR], 0),
        ("high", ["--new-skill", SUBMIT_PR + "/"], 1),
    ],
)
def test_exit_codes(skillhone, standin, severity, arguments, status):
    standin.respond = judge_that(severity=severity)
    assert skillhone("overlap", *arguments, standin=standin).returncode == status
    assert standin.requests


def test_an_unjudged_pair_is_never_a_pass(skillhone, project, standin):
    standin.respond = lambda request: say("", stop_reason="refusal")
    done = skillhone("overlap", "--format", "github", "--output", "out/report.json", standin=standin)
    assert done.returncode == 2
    assert "6 pairs not judged: the model refused" in done.stdout
    assert "No functional overlaps" not in done.stdout
    assert len(json.loads((project / "out/report.json").read_text())["not_judged"]) == 6


@pytest.mark.parametrize("name", ["overlap-report.json", "page.html"])
@pytest.mark.parametrize("free", [["--offline"], ["--no-cache", "--max-cost-usd=0"]])
def test_a_free_report_never_replaces_a_paid_one(skillhone, project, standin, name, free):
    output = ["--output", name] if name == "page.html" else []
    skillhone("overlap", "--offline", *output)
    assert "Kept" not in skillhone("overlap", "--offline", *output).stderr
    skillhone("overlap", *output, standin=standin)
    paid = (project / name).read_text()
    assert f"Kept {name}" in skillhone("overlap", *free, *output, standin=standin).stderr
    assert (project / name).read_text() == paid
    assert (project / name.replace(".", ".unjudged.")).exists()


def test_nothing_is_paid_for_a_report_that_cannot_be_written(skillhone, project, standin):
    (project / "overlap-report.json").mkdir()
    for output in ([], ["--output", f"{CREATE_PR}/SKILL.md/report.json"]):
        done = skillhone("overlap", *output, standin=standin)
        assert (done.returncode, standin.requests) == (2, [])
        assert "cannot write" in done.stderr


def test_a_dry_run_says_what_is_sent(skillhone, project, standin):
    many_skills(project, 60)
    plan = json.loads(skillhone("overlap", "--dry-run", standin=standin).stdout)
    assert standin.requests == []
    assert not (project / "overlap-report.json").exists()
    skillhone("overlap", standin=standin)
    assert plan["requests"] == len(standin.requests) > 1
    assert sorted(plan["pairs"]) == sorted([*pair] for each in standin.requests for pair in pairs_of(each))
    sent = sum(
        len(each.text + "".join(part["text"] for part in each.body["system"])) for each in standin.requests
    )
    assert plan["input_tokens"] == pytest.approx(sent / 4, rel=0.02)
    assert json.loads(skillhone("overlap", "--dry-run").stdout)["pairs"] == []
    assert json.loads(skillhone("overlap", "--dry-run", "--no-cache").stdout) == plan


def test_a_comment_fits_and_holds_only_text(skillhone, project, standin):
    many_skills(project, 60)
    standin.respond = judge_that(lambda a, b: True, text="@team a|b\n</details> [x](https://a.example) " * 30)
    comment = skillhone("overlap", "--format", "github", standin=standin).stdout
    assert comment.startswith("## Skill Overlap Report\n")
    assert 40_000 < len(comment.encode()) < 65_536
    assert "more rows would not fit" in comment
    assert not re.search(r"@\w|://|(?<!\\)\]\(", comment)
    assert comment.count("</details>") == 1
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in comment.splitlines() if line[:1] == "|"} == {5}


def test_the_page_clusters_pairs_and_holds_only_text(skillhone, project):
    markup = "<script>alert(1)</script><img src=x>"
    add_skill(project, COPY, DESCRIPTIONS[CREATE_PR] + markup, markup)
    add_skill(project, "plugins/data/skills/tune-sql", "Speeds up slow SQL queries")
    assert skillhone("overlap", "--offline", "--format", "html", "--output", "page.html").stdout == ""
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed((project / "page.html").read_text())
    assert not {"script", "img", "link", "a"} & set(tags)
    assert markup in "".join(texts)
    assert tags.count("details") == 2
    assert (tags.count("section"), tags.count("article")) == (5, 3)
    assert "3 similar pairs among 6 skills" in texts


def test_skills_that_cannot_be_read_are_noted_and_left_out(skillhone, project):
    broken = ["plugins/git/skills/gone", "plugins/ship/skills/gone"]
    for folder in broken:
        (project / folder).mkdir()
        (project / folder / "SKILL.md").symlink_to("nowhere")
    _, found, report = offline(skillhone, "--output", "page.html")
    assert (found, report["total_skills_analyzed"]) == ([(CREATE_PR, SUBMIT_PR, "low")], 4)
    assert [skill["path"] for skill in report["left_out"]] == broken
    write(project, {f"{COPY}/SKILL.md": ""})
    assert skillhone("overlap", "--offline", "--new-skill", COPY).returncode == 2
    assert "Left out: 2 skills" in (project / "page.html").read_text()


def test_a_run_says_how_many_of_all_pairs_it_judged(skillhone, project, standin):
    many_skills(project, 26)
    done = skillhone("overlap", "--format", "github", standin=standin)
    sent = sum(len(pairs_of(request)) for request in standin.requests)
    for text in (done.stdout, done.stderr):
        assert f"judged {sent} of 435 possible pairs, chosen by their wording" in text


@pytest.mark.parametrize(("more", "met"), [(76, 79), (300, 200)])
def test_a_new_skill_meets_the_whole_catalog_or_the_nearest_200(skillhone, project, more, met):
    many_skills(project, more)
    plan = json.loads(skillhone("overlap", "--dry-run", "--new-skill", CREATE_PR).stdout)
    assert (len(plan["pairs"]), plan["pairs_possible"]) == (met, more + 3)


def test_a_dry_run_can_show_the_text_with_the_steps_and_the_output(skillhone, project, standin):
    steps = "\n1. No\n## Workflow\n1. **Push** it\n```\n2. Code\n```\n2. Run gh\n## Output\nA link."
    add_skill(project, CREATE_PR, DESCRIPTIONS[CREATE_PR], "Background. " * 400 + steps)
    [text] = json.loads(skillhone("overlap", "--dry-run", "--show-text").stdout)["texts"]
    assert '"steps":"Push it; Run gh","output":"A link."' in text["user"]
    skillhone("overlap", standin=standin)
    [request] = standin.requests
    assert (request.body["system"][-1]["text"], request.texts[0]) == (text["system"], text["user"])


def test_a_plugins_folder_without_skills_is_passed_over(skillhone, project):
    (project / "plugins").rename(project / "elsewhere")
    write(project, {"plugins/README.md": "None yet."})
    assert offline(skillhone)[2]["total_skills_analyzed"] == 4


def test_similarity_alone_is_advice(skillhone, standin):
    done = skillhone("overlap", "--offline", standin=standin)
    assert done.returncode == 0
    assert re.match(rf"0\.\d\d +{CREATE_PR}\n +{SUBMIT_PR}\n +shared words: .*github", done.stdout)
    assert standin.requests == []


def test_identical_descriptions_fail_however_they_are_saved(skillhone, project):
    text = DESCRIPTIONS[CREATE_PR].upper().replace(" AND ", "\r\n  and ")
    write(project, {f"{COPY} é/SKILL.md": f"---\r\ndescription: >\r\n  {text}\r\n---\r\nOther\r\n"})
    status, found, _ = offline(skillhone)
    assert (status, found[0]) == (1, (CREATE_PR, f"{COPY} é", "high"))


def test_missing_descriptions_are_not_identical(skillhone, project):
    write(project, {f".claude/skills/{name}/SKILL.md": "# Overview\n" for name in "xy"})
    status, _, report = offline(skillhone, "--plugins-dir", ".")
    assert (status, report["total_skills_analyzed"]) == (0, 6)


def test_the_default_folder_is_plugins_but_a_hook_sees_everything(skillhone, project):
    for name in "xy":
        add_skill(project, f".claude/skills/{name}", "The same")
    status, _, report = offline(skillhone)
    assert (status, report["total_skills_analyzed"]) == (0, 4)
    assert offline(skillhone, ".claude/skills/x/SKILL.md")[0] == 1


def test_unreadable_files_are_named(skillhone, project):
    write(project, {f"{CREATE_PR}/evals/evals.json": "[{"})
    assert "evals.json: its queries cannot be read" in skillhone("overlap", "--dry-run").stderr
    write(project, {f"{COPY}/SKILL.md": "---\ndescription: Opens\n---\n".encode("utf-16")})
    assert re.search(f"{COPY}/SKILL.md: .*UTF-16", skillhone("overlap", "--offline").stderr)


@pytest.mark.parametrize(
    "pair", [[COPY + "/", "./" + CREATE_PR], ["git:create-pr", "copy"], ["home:*", "git:*"]]
)
def test_an_intended_pair_is_neither_reported_nor_sent(skillhone, project, pair):
    add_skill(project, COPY, DESCRIPTIONS[CREATE_PR])
    write(project, {"skillhone.toml": f"intended-overlaps = [{json.dumps(pair)}]\n"})
    status, found, _ = offline(skillhone)
    assert (status, found[0]) == (0, (CREATE_PR, SUBMIT_PR, "low"))
    sent = map(set, json.loads(skillhone("overlap", "--dry-run").stdout)["pairs"])
    assert {COPY, CREATE_PR} not in sent


def test_a_new_skill_may_lie_outside_the_catalog_or_behind_a_link(skillhone, project):
    add_skill(project, ".claude/skills/draft", DESCRIPTIONS[CREATE_PR])
    status, found, _ = offline(skillhone, "--plugins-dir", "plugins", "--new-skill", ".claude/skills/draft")
    assert (status, found[0]) == (1, (".claude/skills/draft", CREATE_PR, "high"))
    (project / ".claude/skills/link").symlink_to(project / SUBMIT_PR)
    assert offline(skillhone, "--new-skill", ".claude/skills/link")[0] == 0


def test_since_picks_what_this_branch_added_or_changed(skillhone, project, git):
    git("switch", "-c", "work")
    assert offline(skillhone, "--since", "main")[1] == []
    add_skill(project, SUBMIT_PR, DESCRIPTIONS[SUBMIT_PR], "Committed.")
    shutil.rmtree(project / "plugins/home/skills/bake")
    git("commit", "-am", "Change one and remove one")
    git("switch", "main")
    add_skill(project, CREATE_PR, DESCRIPTIONS[CREATE_PR], "Later, on main.")
    git("commit", "-am", "Move on")
    git("switch", "work")
    add_skill(project, "plugins/data/skills/tune-query", "Only on disk")
    add_skill(project, "plugins/home/skills/不 tracked", "Untracked")
    _, found, report = offline(skillhone, "--since", "main", cwd=project / "plugins")
    assert (report["mode"], report["new_skills_checked"]) == ("pr-aware", 3)
    assert found == [("ship/skills/submit-pr", "git/skills/create-pr", "low")]
    assert "no commit `nowhere`" in skillhone("overlap", "--offline", "--since", "nowhere").stderr


def test_the_pre_commit_hook_checks_staged_skills_and_writes_nothing(project, home, git):
    hook = {"id": "overlap", "name": "overlap", "language": "system", "files": r"SKILL\.md$"}
    config = {"repos": [{"repo": "local", "hooks": [hook | {"entry": "skillhone overlap --offline"}]}]}
    write(project, {".pre-commit-config.yaml": json.dumps(config)})
    sandbox.run("pre-commit", "install", cwd=project, env=sandbox.clean_env(home))
    add_skill(project, COPY, DESCRIPTIONS[CREATE_PR])
    git("add", ".")
    refused = git("commit", "-m", "Copy")
    assert refused.returncode == 1
    assert "The descriptions are identical." in refused.stderr
    git("commit", "--no-verify", "-m", "Copy")
    add_skill(project, SUBMIT_PR, DESCRIPTIONS[SUBMIT_PR], "Only similar to the two.")
    assert git("commit", "-am", "Edit another").returncode == 0
    assert git("status", "--porcelain").stdout == ""


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["overlap", "--plugins-dir", "nowhere"], "no such file or folder"),
        (["overlap", "--plugins-dir", "plugins/git/.claude-plugin"], "found no skills"),
        (["overlap", "--plugin", "zz*"], "no plugin with skills matches `zz*`"),
        (["overlap", "--new-skill", "plugins"], "holds a SKILL.md"),
        (["overlap", "nowhere/SKILL.md"], "no such file"),
        (["overlap", "--max-cost-usd", "nan"], "0 or more"),
        (["overlap", "--max-cost-usd", "0.001"], "cost limit"),
        (["overlap", "--output", "plugins"], "not a folder"),
        (["which", " "], "empty"),
    ],
)
def test_bad_input_is_exit_2_and_sends_nothing(skillhone, standin, arguments, says):
    done = skillhone(*arguments, standin=standin)
    assert (done.returncode, standin.requests) == (2, [])
    assert says in done.stderr


def test_which_ranks_candidates_for_each_prompt(skillhone):
    done = skillhone(
        "which", "submit my pull request", "why are these queries slow", "zebra", "--format", "json"
    )
    paths = [[each["path"] for each in result["skills"]] for result in json.loads(done.stdout)["results"]]
    assert paths == [[SUBMIT_PR, CREATE_PR], ["plugins/data/skills/tune-query"], []]


def test_which_sets_apart_a_skill_that_claude_is_not_offered(skillhone, project):
    add_skill(project, CREATE_PR, DESCRIPTIONS[CREATE_PR], more="disable-model-invocation: true\n")
    lines = skillhone("which", "create a pull request").stdout.splitlines()
    assert lines[0] == 'Candidates for "create a pull request"'
    assert lines[1].split()[1:] == ["ship:submit-pr", SUBMIT_PR]
    assert re.search(f"{CREATE_PR} .* not offered .*disable-model-invocation", lines[2])


def test_the_workflow_in_the_docs_is_valid_and_fails_on_a_finding(project, home, standin, git):
    page = (sandbox.REPOSITORY / "docs/overlap.md").read_text(encoding="utf-8")
    workflow = page.partition("```yaml\n")[2].partition("```")[0]
    [script] = [
        step["run"] for step in yaml.safe_load(workflow)["jobs"]["overlap"]["steps"] if "shell" in step
    ]
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    add_skill(project, SUBMIT_PR, "Opens pull requests")
    env = sandbox.clean_env(home, standin, GITHUB_BASE_REF="main", GITHUB_STEP_SUMMARY=str(home / "summary"))
    assert sandbox.run("bash", "-eo", "pipefail", "-c", script, cwd=project, env=env).returncode == 1
    assert f"| HIGH | {SUBMIT_PR} | {CREATE_PR} | Merge them. |" in (project / "comment.md").read_text()
    linted = sandbox.run(tools.find("actionlint"), "-", cwd=project, env=env, input=workflow)
    assert linted.returncode == 0, linted.stdout


def test_which_reads_the_same_folder_as_overlap(skillhone, project):
    add_skill(project, ".claude/skills/zoo", "Feeds the zebra.")
    assert "No candidates" in skillhone("which", "zebra").stdout
    assert ".claude/skills/zoo" in skillhone("which", "zebra", "--plugins-dir=.", "--limit=0").stdout


def test_markdown_and_junit(skillhone, project):
    def printed(form):
        return skillhone("overlap", "--offline", f"--format={form}").stdout

    assert printed("markdown") == printed("github")
    assert 'tests="1" failures="0"' in printed("junit")
    add_skill(project, "plugins/ship/skills/copy", DESCRIPTIONS[CREATE_PR])
    assert 'tests="1" failures="1"' in printed("junit")
