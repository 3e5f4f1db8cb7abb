"""Run the language server. An editor starts this, and speaks LSP to it on stdin and stdout.

docs/editors.md sets up VS Code, Neovim, Helix and other clients.

Examples:
  skillhone server
"""

import argparse
import gc
import os
import sys


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted because some clients add it")


def run(args: argparse.Namespace) -> int:
    # Importing the protocol's classes makes no garbage, so collecting would only delay the first finding.
    gc.disable()
    import logging

    from skillhone.server.app import create

    # pygls warns of routine things, such as a request that is cancelled after its answer.
    logging.basicConfig(level=logging.ERROR)
    server = create()
    gc.freeze()
    # What one edit builds is then gone before it counts as old, and sets off no pass over the workspace.
    gc.set_threshold(20_000)
    gc.enable()
    # pygls closes the stream that it is given, and nothing else may print into the protocol.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server.start_io(stdout=protocol)
    return 0
