"""Real git, with no settings from this machine."""

from support import sandbox

IDENTITY = {
    f"GIT_{role}_{part}": "test@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


def git(folder, *arguments):
    done = sandbox.run(
        "git", *arguments, cwd=folder, env=sandbox.clean_env(folder.parent / "git-home", **IDENTITY)
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit(folder, files=None):
    """Commit everything, past any hook, in a repository that is created if need be."""
    sandbox.write(folder, files or {})
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--no-verify", "--allow-empty", "--message", "Start")
    return folder


def snapshot(destination):
    """A repository that holds this checkout as it is now, committed or not."""
    names = sandbox.run(
        "git",
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
        cwd=sandbox.REPOSITORY,
        env=None,
    ).stdout.split("\0")
    paths = {name: sandbox.REPOSITORY / name for name in names if name}
    return commit(destination, {name: path.read_bytes() for name, path in paths.items() if path.is_file()})
