"""Secrets that go in do not come out, and hiding them breaks nothing."""

import json
import stat
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.base import redaction
from skillhone.base.credentials import find_secrets
from skillhone.base.output import redact_document
from skillhone.base.redaction import redact, remember
from skillhone.cli.check.formats import FORMATS
from support import lsp, sandbox
from support.git import commit
from support.planting import SHAPES, Planter
from support.sandbox import write
from support.standin import Reply
from support.suites import CASE, plugin
from support.transcripts import Thread, agent_file, save_session, skill_file

LOCAL = ".claude/settings.local.json"


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(redaction, "_remembered", {})


@pytest.mark.parametrize("seed", range(3))
def test_no_secret_in_any_input_reaches_any_output(seed, skillhone, project, home):
    plant = Planter(seed)
    from_environment, from_settings, odd = plant.value(), plant.value(), plant.value() + '"<é&\\|_*'
    handlers = [
        {"type": "command", "command": f"./missing.sh {plant.shaped()}", "timeout": plant.shaped()},
        {"type": "http", "url": f"https://example.com/{plant.value()}", "headers": {"X-Id": plant.value()}},
    ]
    settings = {
        "env": {"ANY": from_settings, "DB_PASSWORD": odd, "DEBUG": "1"},
        "model": [from_environment, odd],
        "permissions": {"allow": [f"bash({plant.shaped()})" for _ in range(12)]},
        "hooks": {"Stop": [{"hooks": handlers[:1]}]},
    }
    files = {
        LOCAL: json.dumps(settings, indent=seed or None),
        "sub/.claude/settings.json": f'{{"env": {{"A": "{plant.value()}" "B": "{plant.value()}"}}}}',
        ".claude/settings.json": json.dumps({"hooks": {"Stop": [{"hooks": handlers[1:]}]}}, indent=1),
        **agent_file("dev", plant.shaped(), model=json.dumps(plant.shaped()), color=json.dumps(odd)),
        **skill_file("tidy", more=f"env:\n  NAME: {plant.value()}\neffort: {json.dumps(plant.shaped())}"),
    }
    server = {"command": "run", "args": ["--api-key", plant.value()], "env": {"ANY": plant.value()}}
    remote = {"url": f"https://example.com/mcp/{plant.value()}", "headers": {"X-Id": plant.value()}}
    files[".mcp.json"] = json.dumps({"mcpServers": {"db": server, "api": remote}}, indent=seed or None)
    files["CLAUDE.md"] = f"Read @docs/gone.md {plant.shaped()}\n"
    files[".claude/rules/sql.md"] = f"---\nglobs: {json.dumps(plant.shaped())}\n---\nUse it.\n"
    commit(project, {"README.md": ""})
    write(project, files)
    main = Thread(prompt=f"tidy {from_settings} {plant.shaped()} {odd}").call("Skill", skill="tidy").say()
    agents = []
    for _ in range(8):
        command = f"{plant.shaped()} {from_environment}"
        agent = Thread("dev", plant.shaped(), parent=main, description=plant.shaped())
        agents.append(agent.bash(*[command] * 4).say(f"{plant.shaped()} {plant.shaped()} {plant.shaped()}"))
    save_session(project, *agents, main=main)

    event = json.dumps({"tool_input": {"file_path": LOCAL}})
    commands = [
        *(f"check --info --format {name}" for name in FORMATS),
        *(f"transcript --last --format {name}" for name in ("text", "markdown", "html")),
        "transcript --last --output-dir reports --format json",
        "transcript --format json",
        "check --diff --unsafe-fixes",
        "show",
        "show --format json",
        "diff --format json",
        "feedback",
        "usage --export-evals tidy --pick all --format json",
    ]
    for command in commands:
        result = skillhone(*command.split(), env={"SERVICE_TOKEN": from_environment}, input=event)
        assert result.returncode < 2, result.stderr
        assert "[hidden" in result.stdout + result.stderr, command
        assert plant.leaks(result.stdout + result.stderr) == [], command
        if command.endswith(("json", "sarif", "feedback")):
            json.loads(result.stdout)

    derived = [*(project / "reports").iterdir(), *(home / ".cache").rglob("*.json")]
    assert len(derived) == 5
    assert {stat.S_IMODE(path.stat().st_mode) for path in derived} == {0o600}
    for path in [*derived, project / ".claude/skills/tidy/evals/evals.json"]:
        assert not plant.leaks(path.read_text()), path


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_found_where_it_stands(shape):
    value = Planter(shape).value()
    text = f"İ run {shape.format(value)} now"
    (secret,) = find_secrets(text)
    assert value in text[secret.start : secret.end]
    assert value not in redact(json.dumps(text))
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "risk-assessment-for-a-very-long-name and task-ant-colony-search",
        "reset-password: Resets the password of a user",
        "Authorization: Bearer ${TOKEN} or Bearer <token>, API_KEY=$KEY, API_KEY=your-key-here",
        '"MAX_THINKING_TOKENS": "31999000", "input_tokens": 1234567, "key": "permissions.allow"',
        "https://example.com:8080/a@b git@github.com:a/b ssh://git@github.com/a",
        'token = request.headers.get("a"); run --key "${SIGNING_KEY:?unset}" ${API_KEY:-}',
        "Add a login page && mkdir -p src; PASSWORD=%PASS% TOKEN=$(gh auth token) sort --key 2",
        "https://example.com/docs/hooks/pre-tool-use-guide https://example.com/hooks/guard-commands-v2.sh",
        "SSH_KEY=~/.ssh/id_ed25519 docker run -u 1000:1000 image",
        "session 0b7c1d2e-3f40-4a5b-8c6d-7e8f9a0b1c2d at commit 8a787951f0d1f0c9ec707a969ee0f",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("piece", ["hf_", "${A:-", '"\\', "token=", "://a:", "env:\n ", '"env":{'])
def test_no_pattern_is_quadratic(piece):
    """That would take minutes."""
    text = '"env": {"A_KEY": ' + piece * (400_000 // len(piece))
    start = time.process_time()
    remember(text)
    redact(text)
    assert time.process_time() - start < 10


def test_a_passphrase_is_hidden_everywhere_and_a_projects_key_is_not():
    remember('{"env": {"DB_PASSWORD": "correct-horse-battery", "SONAR_PROJECT_KEY": "acme_plugins"}}')
    assert redact("acme_plugins/a.sh printed correct-horse-battery") == "acme_plugins/a.sh printed [hidden]"


def test_an_ordinary_value_is_hidden_only_after_its_name():
    remember('{"env": {"DEBUG": "1", "STAGE": "production", "DB_PASSWORD": "postgres", "AT": "eu-west-1"}}')
    text = 'skills/postgres/SKILL.md:1:1: 1 error in production, eu-west-1. "DEBUG": "1"'
    assert redact(text) == text
    assert (
        redact('"STAGE": "production", DB_PASSWORD: postgres') == '"STAGE": "[hidden]", DB_PASSWORD: [hidden]'
    )


@given(
    st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=8),
    st.lists(st.sampled_from([*SHAPES, "{}", '"', "\\", "<", "&", "token=", "password: '", "\n", " "])),
)
def test_json_and_xml_stay_valid(odd, pieces):
    value = f"Zq7{odd}Kp2Lm9Xv4Tb8Rn3Hs6Wd"
    remember(json.dumps({"env": {"MY_SECRET": value, "PIN_SECRET": 12345678}}))
    text = "".join(piece.format(value) for piece in pieces)
    shown = json.loads(redact_document(json.dumps({"a": [text, 12345678], "token": text, "b": 1})))
    assert list(shown) == ["a", "token", "b"]
    root = ElementTree.Element("a", first=text, second=text)
    ElementTree.SubElement(root, "b").text = text
    hidden = ElementTree.fromstring(redact_document(ElementTree.tostring(root, encoding="unicode")))
    assert (list(hidden.attrib), len(hidden)) == (["first", "second"], 1)


def test_the_underline_stays_under_its_text(skillhone, project):
    write(project, {LOCAL: '{"env": {"A": "a long and private value"}, "modle": "opus"}'})
    _, line, underline, *_ = skillhone("check").stdout.splitlines()
    assert '"A": "[hidden]"' in line
    assert "modle" in line[underline.index("^") : len(underline)]


@pytest.mark.parametrize(("gap", "is_in_patch"), [(0, False), (2, True)])
def test_a_fix_keeps_the_secret_and_a_patch_applies_without_it(gap, is_in_patch, skillhone, project, home):
    value = Planter(gap).value()
    before = f'{{\n"env": {{"API_KEY": "{value}"}},\n' + "\n" * gap + '"modle": "opus"\n}\n'
    after = before.replace("modle", "model")
    write(project, {LOCAL: before})
    result = skillhone("check", "--diff", "--unsafe-fixes")
    assert value not in result.stdout + result.stderr
    assert ("leaves out" in result.stderr) != is_in_patch
    sandbox.run("git", "apply", cwd=project, env=sandbox.clean_env(home), input=result.stdout)
    assert Path(LOCAL).read_text() == (after if is_in_patch else before)
    skillhone("check", "--fix", "--unsafe-fixes")
    assert Path(LOCAL).read_text() == after


async def test_the_editor_is_shown_no_secret(project, home):
    value = Planter(0).value()
    write(project, {LOCAL: json.dumps({"permissions": {"allow": [f"bash(PGPASSWORD={value} psql)"]}})})
    async with lsp.start(project, home) as editor:
        editor.type(LOCAL)
        await editor.until(lambda: bool(editor.diagnostics(LOCAL)), True)
        assert value[:6] not in str([found.message for found in editor.diagnostics(LOCAL)])


def test_a_key_that_a_gateway_echoes_is_not_printed_or_saved(skillhone, project, standin):
    key = Planter(0).value()
    write(project, plugin(entry=CASE))
    standin.respond = lambda request: Reply(status=400, message=f"no such key {key}")
    result = skillhone("suite", "--yes", standin=standin, env={"ANTHROPIC_API_KEY": key})
    saved = [path.read_text() for path in project.rglob("*") if path.is_file()]
    assert "no such key [hidden]" in "".join(saved)
    assert key[:8] not in "".join([result.stdout, result.stderr, *saved])
