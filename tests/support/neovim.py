"""Runs Lua in real Neovim, with the plugin of this checkout."""

import json
from pathlib import Path

from support import sandbox, tools

PLUGIN = sandbox.REPOSITORY / "editors" / "nvim"
HELPERS = Path(__file__).with_name("neovim.lua")


def run_neovim(lua, *, cwd, home, standin=None, init=f"vim.opt.runtimepath:append([[{PLUGIN}]])", **env):
    """Gives back what the Lua returns. It can call the functions in neovim.lua."""
    result_file = Path(home, "result.json")
    script = f"""
        dofile([[{HELPERS}]])
        local result = (function() {lua} end)()
        vim.fn.writefile({{ vim.json.encode(result) }}, [[{result_file}]])
    """
    sandbox.write(home, {"init.lua": init, "test.lua": script})
    command = [tools.find("nvim"), "--headless", "-n", "-u", home / "init.lua", "-l", home / "test.lua"]
    done = sandbox.run(*command, cwd=cwd, env=sandbox.clean_env(home, standin, **env))
    assert done.returncode == 0, done.stderr
    return json.loads(result_file.read_text())
