"""Sessions as they are really found: with files missing, odd records and agents that nobody asked for."""

import json

from support.transcripts import Thread, report_on, save_session


def usage(skillhone):
    return json.loads(skillhone("usage", "--format", "json").stdout)


def test_an_agent_whose_file_is_missing_still_ran(project, skillhone):
    main = Thread().call("Agent", subagent_type="Explore").call("Agent", fails=True).say()
    report = report_on(save_session(project, main=main), project)
    assert report.notes == ["1 subagent ran but left no file here, so the totals are a lower bound"]
    assert report.outline.startswith("1 subagent ran, and the session cost at least $")
    assert "no agent ran" not in {check.detail for check in report.checks}
    (row,) = usage(skillhone)["agents"]
    assert (row["name"], row["by_model"], row["cost_usd"]) == ("Explore", 1, None)


def test_usage_counts_agents_whose_main_file_is_missing(project, skillhone):
    save_session(project)
    save_session(project, Thread("w").say(), name="s2").unlink()
    found = usage(skillhone)
    assert [(row["name"], row["cost_usd"]) for row in found["agents"]] == [("w", 0.0003)]
    assert "1 session left only the files of subagents" in found["notes"][0]


def test_claude_codes_own_agents_are_overhead(project):
    warmup, compaction, suggestion = agents = [Thread(None).say() for _ in range(3)]
    del warmup.records[0]
    compaction.id, suggestion.id = "acompact-4d5e6f", "aprompt_suggestion-1a2b3c"
    report = report_on(save_session(project, *agents), project)
    assert (report.agents, report.totals["compaction"].turns, report.totals["overhead"].turns) == ([], 1, 2)


def test_null_stands_for_a_field_that_is_not_set(project):
    main = Thread().say()
    for record in main.records:
        record |= {"isMeta": None, "isSidechain": None, "subtype": None}
    report = report_on(save_session(project, main=main), project)
    assert (report.main.turns, report.summary.unreadable_lines) == (1, 0)


def test_an_output_count_that_is_too_low_for_the_text_is_noted(project):
    main = Thread().say("word " * 400, output_tokens=9).say("word " * 400, output_tokens=400)
    (note,) = [note for note in report_on(save_session(project, main=main), project).notes if "bound" in note]
    assert note.startswith("1 turn recorded no final output count")


def test_a_skills_cost_that_is_not_recorded_is_unknown(project, skillhone):
    save_session(project, main=Thread().call("Skill", skill="review").say())
    assert usage(skillhone)["skills"][0]["cost_usd"] is None
    assert "unknown" in skillhone("usage").stdout


def test_a_plugins_skill_that_is_preloaded_by_its_short_name_is_used(project, skillhone):
    main = Thread().add("attachment", attachment={"type": "skill_listing", "names": ["a:style", "kit:style"]})
    agent = Thread("kit:w").user("<command-name>style</command-name><skill-format>", isMeta=True).say()
    save_session(project, agent, main=main)
    rows = {row["name"]: row["never_used"] for row in usage(skillhone)["skills"]}
    assert rows == {"kit:style": False, "a:style": True}


def test_a_hook_that_is_recorded_twice_fired_once(project):
    """Versions around 2.1.50 write a progress record as each hook starts."""
    main = Thread().say()
    for command in ("./stop.sh", "callback"):
        main.add(
            "progress", data={"type": "hook_progress", "hookEvent": "Stop", "command": command}, toolUseID="t"
        )
    runs = [{"command": "./stop.sh", "durationMs": 1500}]
    main.add("system", subtype="stop_hook_summary", hookInfos=runs, toolUseID="t")
    (hook,) = report_on(save_session(project, main=main), project).hooks
    assert (hook.command, hook.fires, hook.duration_s) == ("./stop.sh", 1, 1.5)
