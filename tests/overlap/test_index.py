import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.overlap import batches
from skillhone.overlap.candidates import Scorer, candidates
from skillhone.overlap.catalog import Catalog
from skillhone.overlap.clusters import clusters
from skillhone.overlap.index import Index
from skillhone.overlap.report import Finding
from skillhone.overlap.shortlist import Pair, grouped, shortlist
from skillhone.overlap.words import marked, pieces, stem, words
from support.overlap import DESCRIPTIONS, skill
from support.sandbox import write

SKILLS = [skill(folder.split("/")[-1], text) for folder, text in DESCRIPTIONS.items()]


def terms(text):
    return [stem(word) for word in words(text)]


def covered(prompt, skills):
    scorer = Scorer([prompt])
    return next(scorer.scores([scorer.tally(skills)]))


@given(st.text("aC+#_-. \n代码é—Ｔ", max_size=20))
def test_cutting_into_pieces_changes_no_word(text):
    assert sorted(word for piece in pieces(text) for word in words(piece.decode())) == sorted(words(text))


def test_forms_of_a_word_are_one_term():
    assert terms("Reviewing the ＴＥＳＴＳ") == terms("review test")
    assert terms("cafe\u0301") == terms("café")


def test_words_stay_whole():
    assert words("C++, C# or pull_request 🚀 हिन्दी") == ["c++", "c#", "pull", "request", "हिन्दी"]


@pytest.mark.parametrize(
    ("one", "alike", "unlike", "prompt"),
    [
        ("审查代码并发现安全漏洞", "发现代码中的安全漏洞并审查", "根据菜谱生成购物清单", "我的购物清单"),
        ("プルリクエストを作成する", "プルリクエストの作成を手伝う", "料理のレシピを探す", "レシピが欲しい"),
        ("데이터베이스 백업을 만듭니다", "데이터베이스를 백업합니다", "회의록을 요약합니다", "회의록 요약"),
        ("ตรวจสอบความปลอดภัยของโค้ด", "ช่วยตรวจสอบความปลอดภัย", "แปลเอกสารเป็นภาษาอังกฤษ", "แปลเอกสาร"),
        (
            "Проверяет безопасность приложения",
            "Проверка безопасности приложений",
            "Пишет рецепты",
            "рецептов",
        ),
    ],
)
def test_other_scripts(one, alike, unlike, prompt):
    skills = [skill("x", one), skill("y", alike), skill("z", unlike)]
    index = Index(skills)
    assert [match.skill.name for match in index.similar(skills[0])] == ["y"]
    assert covered(prompt, skills).argmax() == 2


def test_an_edited_skill_is_compared_without_a_new_index():
    index = Index(SKILLS)
    assert index.similar(SKILLS[3]) == []
    edited = SKILLS[3]._replace(description="Tunes slow SQL queries and their indexes")
    [match] = index.similar(edited)
    assert match.skill is SKILLS[2]
    assert {"sql", "query", "indexes"} <= set(index.shared_words(edited, match.skill))


def test_words_that_the_index_has_not_seen_lower_the_score():
    index = Index(SKILLS)
    longer = SKILLS[0]._replace(description=SKILLS[0].description + " zebra quartz")
    assert 0 < index.similarity(longer, SKILLS[1]) < index.similarity(SKILLS[0], SKILLS[1])


def test_a_description_outranks_a_mention_in_a_body():
    skills = [
        skill("x", "Writes reports", "Attach the invoice."),
        skill("y", "Sends an invoice", "Be brief."),
    ]
    in_body, in_description = covered("my invoices", skills)
    assert 0 < in_body < in_description


@given(st.lists(st.text("abc 代码é", max_size=20) | st.text(max_size=20), max_size=5), st.text(max_size=20))
def test_scores_are_symmetric_and_from_0_to_1(texts, prompt):
    skills = [skill(str(number), text, text[::-1]) for number, text in enumerate(texts)]
    index = Index(skills)
    for one in skills:
        matches = index.similar(one, 9, 0)
        assert len(matches) == len(skills) - 1
        for other, score in matches:
            assert 0 <= score <= 1
            assert score == pytest.approx(index.similarity(other, one), abs=2e-4)
            assert set(index.shared_words(one, other)) <= set(words(" ".join(other[3:6])))
    assert all(0 <= score <= 1 for score in covered(prompt, skills))


@given(st.text(), st.lists(st.text(max_size=2)))
def test_marking_loses_no_text(text, wanted):
    assert "".join(piece for piece, _ in marked(text, wanted)) == text


def test_marking_finds_other_forms():
    parts = marked("Opens it, 审查代码", ["opening", "代码"])
    assert [piece for piece, shared in parts if shared] == ["Opens", "代码"]


def shortlisted(skills):
    pairs = shortlist(Catalog(skills, None, Config()), Index(skills))
    return [{pair.a.name, pair.b.name} for pair in pairs]


def test_a_small_catalog_is_compared_in_full():
    assert len(shortlisted([skill(f"s{number}", f"word{number}") for number in range(20)])) == 190


def test_identical_descriptions_meet_however_unlike_the_rest_is():
    bodies = [" ".join(f"{letter}{number}" for number in range(50)) for letter in "xy"]
    crowd = [skill(f"s{number}", "Other", bodies[number % 2]) for number in range(60)]
    pairs = shortlisted([skill("first", "Use it", bodies[0]), *crowd, skill("last", "use IT", bodies[1])])
    assert {"first", "last"} in pairs
    assert len(pairs) <= 62 * 13


@given(st.sets(st.frozensets(st.integers(0, 70), min_size=2, max_size=2), max_size=300))
def test_groups_hold_every_pair_once(edges):
    pairs = [Pair(*(skill(str(end), "") for end in edge), 0) for edge in edges]
    groups = list(grouped(pairs))
    assert sorted(pair for group in groups for pair in group) == sorted(pairs)
    assert all(0 < len({end for pair in group for end in pair[:2]}) <= 40 for group in groups)


def clustered(edges):
    return clusters([Finding(str(a), str(b), "", [], "low", "", "", 0, []) for a, b in edges])


def test_a_chain_is_not_one_cluster():
    assert {len(cluster.members) for cluster in clustered((n, n + 1) for n in range(299))} == {3}


@given(st.lists(st.frozensets(st.integers(0, 14), min_size=2, max_size=2), unique=True))
def test_clusters_are_small_and_hold_each_finding_and_skill_once(edges):
    found = clustered(edges)
    members = [member for cluster in found for member in cluster.members]
    assert len(members) == len(set(members))
    assert sum(len(cluster.findings) for cluster in found) == len(edges)
    for cluster in found:
        assert 2 <= len(cluster.members) <= 10
        assert all({finding.skill_a, finding.skill_b} & {*cluster.members} for finding in cluster.findings)


def test_several_cores_give_the_results_of_one(project, monkeypatch):
    files = {
        f"skills/{name}/SKILL.md": f"---\ndescription: {text}\n---\n" for name, text in DESCRIPTIONS.items()
    }
    broken = {".claude/skills/last/SKILL.md": ""}
    components = Workspace(write(project, files | broken)).skills

    def results():
        ranking = candidates(["review a pull request", "zebra"], components, str(project), 3)
        return ranking, shortlist(Catalog(SKILLS, None, Config()), Index(SKILLS))

    alone = results()
    assert alone[0].by_prompt[0].matches and [skill.name for skill in alone[0].faulty] == ["last"]
    monkeypatch.setattr(batches, "cores", lambda: 2)
    monkeypatch.setattr(batches, "_SKILLS_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(batches, "_SMALLEST_BATCH", 1)
    assert results() == alone
