"""Seeded projects with permission rules, and tool calls to try in them."""

import json
import random

FILES = dict.fromkeys(
    (
        *(".env", ".env.local", "README.md", "src/app.py", "src/.env", "secrets/key.pem", "docs/guide.md"),
        *("config/prod.json", "web/src/main.ts", "web/secrets/token", "../outside/o.txt", "../extra/e.txt"),
    ),
    "x\n",
) | {
    ".claude/skills/notes/SKILL.md": "---\ndescription: Notes.\n---\nHi",
    ".claude/skills/ship/SKILL.md": "---\ndescription: Ships.\nallowed-tools: Bash(unused *)\n---\nHi",
    ".claude/skills/manual/SKILL.md": "---\ndescription: No.\ndisable-model-invocation: true\n---\nHi",
    ".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Reviews.\n---\nHi",
}
_OLD = [name for name in FILES if not name.startswith(".claude")]
_FOLDERS = ["", "src/", "docs/", "docs/deep/", "secrets/", "config/", "web/src/", "web/docs/", "../outside/"]
_FOLDERS += ["../extra/", ".git/hooks/", ".claude/", ".vscode/", ".github/"]


def _choices(text):
    return [choice.strip() for line in text.strip().split("\n") for choice in line.split(" ¦ ")]


# OLD is a file that exists, NEW one that does not, and DIR a folder.
_COMMANDS = _choices(r"""
    git status ¦ git status -sb ¦ git diff ¦ git diff HEAD~1 --stat ¦ git diff -- OLD ¦ git log --oneline -5
    git log -n 3 --format=%h ¦ git log -p --unified=2 ¦ git show HEAD ¦ git branch -a ¦ git branch topic
    git branch -D topic ¦ git tag v1 ¦ git remote -v ¦ git stash ¦ git stash list ¦ git rev-parse --short HEAD
    git blame OLD ¦ git grep -n TODO ¦ git config --get user.name ¦ git config user.name x ¦ git fetch --all
    git add -A ¦ git add OLD ¦ git commit -m 'fix: a && b' ¦ git commit -am "wip" ¦ git checkout main
    git push ¦ git push -f ¦ git push origin main ¦ git push --force origin main
    git push origin main --force
    git reset --hard ¦ git reset --hard HEAD~2 ¦ git clean -fd ¦ git -C web push ¦ git -C web status
    git --no-pager log ¦ git "push" origin ¦ git  push  -f ¦ /usr/bin/git push
    npm test ¦ npm run build ¦ npm run lint -- --fix ¦ npm install left-pad ¦ npm publish ¦ npx prettier -w .
    make ¦ make deploy ¦ makeinfo x ¦ pytest -x tests ¦ python3 -m pytest ¦ uv run pytest ¦ cargo test --all
    python3 -c "print(1)" ¦ node --version ¦ ./scripts/check.sh ¦ scripts/check.sh ¦ bash scripts/check.sh
    terraform plan ¦ terraform apply ¦ kubectl get pods ¦ kubectl delete pod web ¦ docker ps ¦ docker rm web
    gh pr list ¦ chmod +x OLD ¦ tar czf NEW src ¦ ln -s OLD NEW
    rm OLD ¦ rm -rf build ¦ rm -fr DIR ¦ rm -r -f DIR ¦ /bin/rm -rf build ¦ rm *.log ¦ rm -rf . ¦ rmdir DIR
    mkdir NEW ¦ mkdir -p NEW ¦ touch NEW ¦ cp OLD NEW ¦ cp -r DIR NEW ¦ mv OLD NEW ¦ tee NEW
    sed -n 1p OLD ¦ sed -n '2,4p' OLD ¦ sed -i s/a/b/ OLD ¦ sed 's/a/b/g' OLD ¦ sed -i '/a/d' OLD
    cat OLD ¦ cat OLD OLD ¦ cat "OLD" ¦ cat ./OLD ¦ cat DIR/* ¦ head -3 OLD ¦ tail -n 5 OLD ¦ wc -l OLD
    ls ¦ ls -la ¦ ls DIR ¦ ls *.md ¦ pwd ¦ echo hi ¦ echo "a b" ¦ true ¦ sleep 1 ¦ date +%F ¦ which git
    grep -r TODO DIR ¦ grep -n 'a b' OLD ¦ grep -rn -A 2 x . ¦ rg -n x DIR ¦ diff OLD OLD ¦ stat OLD
    du -sh DIR
    sort -u OLD ¦ sort -o NEW OLD ¦ cut -d: -f1 OLD ¦ jq .a OLD ¦ awk '{print $1}' OLD ¦ test -f OLD ¦ env
    find . -name '*.py' ¦ find DIR -type f ¦ find . -name '*.pyc' -delete ¦ find . -exec wc {} + ¦ tree -L 2
""")
# X and Y are commands. The plain one is the most common.
_FORMS = ["X"] * 24 + _choices(r"""
    X && Y ¦ X && Y ¦ X || Y ¦ X; Y ¦ X | Y ¦ X\nY ¦ X && Y && X ¦ X | tail -5 ¦ X | grep a | wc -l ¦ X & ¦ X;
    X 2>&1 ¦ X > /dev/null ¦ X 2>/dev/null || true ¦ X > NEW ¦ X >> NEW ¦ X &> /dev/null ¦ X < OLD ¦ X # why
    cd DIR && X ¦ cd src && X ¦ cd . && X ¦ (X) ¦ (cd src && X) ¦ { X; } ¦ ! X ¦ X 2>&1 | tee NEW
    FOO=1 X ¦ NODE_ENV=test X ¦ CI=true NO_COLOR=1 X ¦ export A=1 && X ¦ a=1; X ¦ X $ARGS ¦ X "$HOME"
    timeout 30 X ¦ time X ¦ nice -n 5 X ¦ nohup X ¦ command X ¦ stdbuf -oL X ¦ env X ¦ env A=1 X ¦ exec X
    sudo X ¦ sudo -u web X ¦ xargs X ¦ ls | xargs -n1 X ¦ watch X ¦ sh -c "X" ¦ eval "X"
    echo $(X) ¦ echo "got $(X)" ¦ echo `X` ¦ diff <(X) README.md ¦ if X; then Y; fi ¦ while X; do Y; done
    for i in 1 2; do X; done ¦ [ -f a ] && X ¦ X <<'EOF'\nhi\nEOF
""")
_COMMAND_RULES = _choices("""
    git * ¦ git:* ¦ git push * ¦ git push:* ¦ git push ¦ git push --force* ¦ git push -f ¦ git * main
    * --force* ¦ git add * ¦ git commit * ¦ git reset --hard* ¦ git status ¦ git diff:* ¦ git log * ¦ git -C *
    npm * ¦ npm run * ¦ npm run:* ¦ npm test ¦ npm publish* ¦ npx * ¦ make * ¦ make* ¦ make ¦ pytest *
    python3 * ¦ python3 -m pytest* ¦ uv run * ¦ cargo test:* ¦ ./scripts/* ¦ bash * ¦ sh * ¦ sudo * ¦ env *
    terraform * ¦ terraform plan ¦ kubectl get * ¦ kubectl delete * ¦ docker * ¦ gh * ¦ chmod * ¦ xargs *
    rm * ¦ rm:* ¦ rm -rf * ¦ mkdir * ¦ touch * ¦ cp * ¦ mv * ¦ tee * ¦ sed * ¦ cat * ¦ ls * ¦ echo * ¦ grep *
    find * ¦ awk * ¦ cd * ¦ tail * ¦ * | tail * ¦ *.env* ¦ timeout * ¦ sort:*
""")
_PATH_RULES = _choices("""
    .env ¦ ./.env ¦ **/.env ¦ .env* ¦ ./.env.* ¦ *.pem ¦ *.md ¦ **/*.json ¦ secrets ¦ ./secrets ¦ secrets/
    secrets/** ¦ ./secrets/** ¦ /secrets/** ¦ src/** ¦ /src/** ¦ **/src/** ¦ src/*.py ¦ docs/* ¦ docs/**/*.md
    /config/** ¦ ./** ¦ ** ¦ /README.md ¦ web/src/** ¦ ../outside/** ¦ //**/outside/** ¦ .claude/**
    !.env.local
""")
_OTHER_RULES = _choices("""
    Edit ¦ Write ¦ Read ¦ Bash ¦ Write(src/**) ¦ mcp__db ¦ mcp__db__* ¦ mcp__db__query ¦ mcp__db__drop_*
    mcp__*
    WebFetch ¦ WebFetch(domain:a.test) ¦ WebFetch(domain:*.a.test) ¦ WebFetch(domain:b.*) ¦ Web* ¦ Skill
    Skill(ship) ¦ Skill(notes) ¦ Skill(sh:*) ¦ Agent(reviewer) ¦ Task(Explore) ¦ Agent(model:haiku) ¦ Bash()
    Bash(run_in_background:true) ¦ bash(rm *) ¦ Read(.env:*)
""")
MODES = ["default"] * 5 + ["acceptEdits"] * 2 + ["dontAsk"] * 2 + ["plan"]


def project(seed, size=50):
    """The files of a project, and the calls. Their paths are relative."""
    rng = random.Random(seed)
    lists = {"allow": rng.randint(4, 22), "ask": rng.randint(0, 3), "deny": rng.randint(1, 7)}
    permissions = {name: [_rule(rng) for _ in range(number)] for name, number in lists.items()}
    permissions["defaultMode"] = rng.choice(MODES)
    if rng.random() < 0.3:
        permissions["additionalDirectories"] = ["../extra"]
    files = FILES | {".claude/settings.json": json.dumps({"permissions": permissions})}
    if rng.random() < 0.3:
        local = {rng.choice(["allow", "deny"]): [_rule(rng), _rule(rng)]}
        files[".claude/settings.local.json"] = json.dumps({"permissions": local})
    return files, [_call(rng, number) for number in range(size)]


def _rule(rng):
    kind = rng.random()
    if kind < 0.64:
        return f"Bash({rng.choice(_COMMAND_RULES)})"
    if kind < 0.88:
        return f"{rng.choice(['Read', 'Edit'])}({rng.choice(_PATH_RULES)})"
    return rng.choice(_OTHER_RULES)


def _call(rng, number):
    new = f"{rng.choice(_FOLDERS)}new{number}{rng.choice(['.md', '.py', '.json', '.pem', ''])}"
    if rng.random() < 0.72:
        return "Bash", {"command": command(rng, new)} | rng.choice([{}] * 30 + [{"run_in_background": True}])
    inside = rng.choice([name for name in _OLD if not name.startswith("..")])
    agent = {"description": "a", "prompt": "a", "run_in_background": False}
    return rng.choice(
        [
            *[("Read", {"file_path": rng.choice(_OLD)}), ("Write", {"file_path": new, "content": "x"})] * 3,
            ("Edit", {"file_path": inside, "old_string": "x", "new_string": "xx", "replace_all": True}),
            (f"mcp__db__{rng.choice(['query', 'drop_table'])}", {}),
            ("WebFetch", {"url": f"https://{rng.choice(['a', 'www.a', 'b', 'b.c'])}.test/x", "prompt": "a"}),
            ("Skill", {"skill": rng.choice(["notes", "ship", "manual"])}),
            ("Agent", agent | {"subagent_type": rng.choice(["reviewer", "Explore"]), "model": "haiku"}),
        ]
    )


def command(rng, new="new.txt"):
    text = rng.choice(_FORMS)
    if rng.random() < 0.2:
        text = text.replace("X", rng.choice(_FORMS))
    text = text.replace("\\n", "\n")
    for slot in ("X", "Y"):
        text = text.replace(slot, rng.choice(_COMMANDS))
    while "OLD" in text:
        text = text.replace("OLD", rng.choice(_OLD), 1)
    return text.replace("NEW", new).replace(
        "DIR", rng.choice(["src", "docs", "secrets", "web", "../outside"])
    )
