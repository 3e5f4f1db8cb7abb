"""What scripts can import: the packages that a plugin's users get, and how Node reads a file."""

import os
import re
import sys
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, is_inside
from skillhone.claude.disk.scopes import Scope
from skillhone.syntax.document import Span

# With one of these beside a plugin's own package.json, Claude Code installs its packages.
LOCKFILES = ("package-lock.json", "npm-shrinkwrap.json", "bun.lock")
# At the start of a line, where neither a `try` nor a condition is around it.
NODE_IMPORT = (
    r"(?m)^(?:import (?!type )[^'\";]{0,500}|(?:const|let|var) [^=;]{1,500}= *+require\()"
    r"['\"]([^'\"\n]++)['\"]"
)
_NODE_MODULES = (
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns "
    "domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring "
    "readline repl stream string_decoder sys timers "
    "tls trace_events tty url util v8 vm wasi worker_threads zlib"
)
_COMMONJS = r"(?m)^module\.exports|__dirname|require\.main|^(?:const|let|var) [^=;]{1,500}= *+(require)\("
_INSTALLS = r"\b(?:p?npm|bun|yarn|pip3?)\W{1,6}(?:install|ci|i)\b"


def why_missing(plugin: Scope, script: str, imported: str) -> str | None:
    """Why an installed plugin lacks the package that its script imports by this name."""
    package = re.match(r"(?:@[\w.-]++/)?\w[\w.-]*+(?=/|$)", imported)
    if not package or package[0] in _NODE_MODULES.split():
        return None
    files = plugin.workspace.files
    folders = [folder for folder in ancestors(os.path.dirname(script)) if is_inside(folder, plugin.root)]
    if any("node_modules" in files.folder(folder).folders for folder in folders) or _installs_itself(plugin):
        return None
    listed = files.folder(plugin.root).files
    manifest = os.path.join(plugin.root, "package.json")
    if "package.json" not in listed or f'"{package[0]}"' not in files.document(manifest).text:
        return "no `package.json` at the plugin's root names it"
    if not any(name in listed for name in LOCKFILES):
        return "there is no `package-lock.json` or `bun.lock` at the plugin's root"
    return None


def lacks_module(plugin: Scope, name: str) -> bool:
    """Whether users' Python has no such module, and nothing in the plugin tells them to get it."""
    if name in sys.stdlib_module_names or not name.isidentifier():
        return False
    if not names_in(plugin).isdisjoint((name, name + ".py", "requirements.txt", "pyproject.toml")):
        return False
    readme = plugin.workspace.files.document(os.path.join(plugin.root, "README.md")).text
    return not re.search(_INSTALLS, readme) and not _installs_itself(plugin)


@remembered
def names_in(plugin: Scope) -> set[str]:
    """Those of all its files and folders."""
    paths = plugin.workspace.files.below(plugin.root)
    return {name for path in paths for name in path[len(plugin.root) :].split(os.sep)}


def is_generated(path: str) -> bool:
    """Whether a checkout lacks it until something is installed or built."""
    return bool(re.search(r"(?:^|/)(?:node_modules|\.?venv|vendor|dist|build|target|out|\.git)/", path))


def is_served(plugin: Scope) -> bool:
    return any(found.is_served for found in plugin.workspace.marketplaces(plugin.root))


def may_be_built(plugin: Scope) -> bool:
    """By a script of its own, or on its way to npm or to a web server."""
    if is_served(plugin):
        return True
    manifest = plugin.workspace.files.document(os.path.join(plugin.root, "package.json")).text
    return bool(re.search(r'"(?:files|prepack|prepublishOnly)"', manifest)) or _installs_itself(plugin)


@remembered
def _installs_itself(plugin: Scope) -> bool:
    """Whether a hook, a script or a setup command may fetch the packages."""
    files = plugin.workspace.files
    paths = [path for name in ("hooks", "scripts") for path in files.below(os.path.join(plugin.root, name))]
    paths += [file.path for file in plugin.of_kind("plugin")]
    paths += [file.path for file in plugin.components if re.search("setup|install|init", file.name)]
    return any(re.search(_INSTALLS, files.document(path).text) for path in paths) or any(
        re.search(rf"CLAUDE_PLUGIN_ROOT.{{0,200}}{_INSTALLS}", file.document.text)
        for file in plugin.components
    )


def commonjs_in_module(scope: Scope, script: str) -> tuple[str, Span] | None:
    """A name that only CommonJS has, in a file that Node runs as an ES module."""
    if not script.endswith(".mjs") and not (script.endswith(".js") and _is_in_module_package(scope, script)):
        return None
    from skillhone.syntax.code import is_in_text

    text = scope.workspace.files.document(script).text
    for found in islice(re.finditer(_COMMONJS, text), MAX_MATCHES):
        group = found.lastindex or 0
        name = found[group].partition(".")[0]
        if not is_in_text(text, "javascript", found.start(group)):
            return None if _is_provided(name, text) else (found[group], Span(*found.span(group)))
    return None


def _is_provided(name: str, text: str) -> bool:
    """By a bundler or the script itself. Code that knows `import.meta` has the name only as a fallback."""
    is_defined = rf"(?:const|let|var|function|typeof) {name}\b|(?<!\$\{{)\b{name} ?(?:=(?!=)|\}})"
    return bool(re.search(is_defined, text)) or (name != "require" and "import.meta" in text)


def _is_in_module_package(scope: Scope, script: str) -> bool:
    """Going by the nearest `package.json`, up to the top of the script's plugin or repository."""
    top = scope.root if scope.kind == "plugin" else scope.workspace.top
    for folder in ancestors(os.path.dirname(script)):
        manifest = os.path.join(folder, "package.json")
        if is_inside(folder, top) and scope.workspace.files.is_file(manifest):
            return bool(scope.workspace.files.document(manifest).get(("type",)) == "module")
    return False
