"""A small marketplace, and a stand-in model that routes as its queries tell it to."""

import os

from support import sandbox


def use_standin(monkeypatch, home, standin):
    """Point this process's own Claude Code children at the stand-in."""
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in sandbox.clean_env(home, standin).items():
        monkeypatch.setenv(name, value)
