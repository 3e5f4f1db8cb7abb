"""Puts several scopes into one session."""

from collections.abc import Iterable

from skillhone.claude.disk.installed import Personal, installed_plugin, managed_scope
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.walk import config_folder
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import Setup


def load_together(
    workspace: Workspace, folder: str, plugins: Iterable[Scope] = (), *, installed: bool = False
) -> Setup:
    """A session that is started in the folder with these plugins, and with what is `installed`.

    From then on it is the setup of each file in it.
    """
    scopes: list[Scope] = [*workspace.projects_around(folder)]
    by_name = {plugin.name: plugin for plugin in plugins}
    if installed:
        personal = config_folder()
        added = [managed_scope(workspace), Personal(workspace, personal)]
        scopes = [*added, *(scope for scope in scopes if scope.root != personal)]
        for key, enabled in Setup(scopes).settings.members("enabledPlugins").items():
            plugin = installed_plugin(workspace, personal, key) if enabled.value else None
            # A plugin that is given by its folder takes the place of the installed one.
            if plugin and by_name.setdefault(plugin.name, plugin) is plugin:
                added.append(plugin)
        workspace.adopt(added)
    workspace.together = (*scopes, *by_name.values())
    return Setup.at(workspace, folder)


def missing_plugins(setup: Setup) -> list[str]:
    """The keys of `enabledPlugins` that are on, and lead to no plugin in the session."""
    names = {str(getattr(scope, "entry", {}).get("name", scope.name)) for scope in setup.scopes}
    enabled = setup.settings.members("enabledPlugins")
    return [key for key, setting in enabled.items() if setting.value and key.partition("@")[0] not in names]
