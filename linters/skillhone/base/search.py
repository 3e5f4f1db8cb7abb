"""Looks for a word in a text: with StringZilla's faster search, on the Pythons that it has wheels for."""

import sys

__all__ = ["contains", "find"]

if sys.version_info < (3, 15):
    from stringzilla import contains, find
else:
    from operator import contains

    find = str.find
