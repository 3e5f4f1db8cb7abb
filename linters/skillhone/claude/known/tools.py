"""Tool names. They are case-sensitive."""

# Offered in every session, or (Glob, Grep, TaskCreate) whenever the model or agent needs them.
CORE_TOOLS = {
    "Agent": "Starts a subagent.",
    "Bash": "Runs a shell command.",
    "CronCreate": "Schedules a prompt.",
    "CronDelete": "Removes a scheduled prompt.",
    "CronList": "Lists the scheduled prompts.",
    "Edit": "Changes part of a file.",
    "EnterWorktree": "Moves the session into a git worktree.",
    "ExitWorktree": "Leaves the git worktree.",
    "Glob": "Finds files by name. Only agents without Bash get it.",
    "Grep": "Searches in files. Only agents without Bash get it.",
    "ListAgents": "Lists the running agents.",
    "Monitor": "Watches a background command.",
    "NotebookEdit": "Changes a Jupyter notebook.",
    "Read": "Reads a file.",
    "ReportFindings": "Reports review findings.",
    "SendMessage": "Sends a message to another agent.",
    "Skill": "Runs a skill.",
    "TaskCreate": "Adds to the task list, on models that use one.",
    "TaskStop": "Stops a background task.",
    "ToolSearch": "Loads deferred tools.",
    "WebFetch": "Fetches a URL.",
    "WebSearch": "Searches the web.",
    "Write": "Creates or replaces a file.",
}
MAIN_THREAD_TOOLS = {
    "ScheduleWakeup": "Resumes the session later. Subagents do not get it.",
    "Workflow": "Runs a workflow script. Subagents do not get it.",
}
# Documented, and present only on some platforms, plans or interfaces.
OPTIONAL_TOOLS = {
    "Artifact": "Publishes an artifact.",
    "AskUserQuestion": "Asks the user to choose.",
    "EndConversation": "Ends the conversation.",
    "EnterPlanMode": "Switches to plan mode.",
    "ExitPlanMode": "Presents the plan for approval.",
    "ListMcpResourcesTool": "Lists MCP resources.",
    "LSP": "Queries a language server.",
    "PowerShell": "Runs a PowerShell command.",
    "PushNotification": "Notifies the user.",
    "ReadMcpResourceDirTool": "Lists a folder of MCP resources.",
    "ReadMcpResourceTool": "Reads an MCP resource.",
    "RemoteTrigger": "Manages remote triggers.",
    "SendUserFile": "Sends the user a file.",
    "ShareOnboardingGuide": "Shares an onboarding guide.",
    "TaskGet": "Reads a task.",
    "TaskList": "Lists the tasks.",
    "TaskOutput": "Reads a background task's output.",
    "TaskUpdate": "Updates a task.",
    "TodoWrite": "Writes the to-do list.",
    "WaitForMcpServers": "Waits for MCP servers to connect.",
}
TOOLS = CORE_TOOLS | MAIN_THREAD_TOOLS | OPTIONAL_TOOLS
# Undocumented, and on only for some accounts. They are accepted, and never suggested.
UNLISTED_TOOLS = (
    "ArtifactCheck", "ArtifactComments", "ArtifactData", "Brief", "CodeHost", "DesignSync", "Eval", "Frame",
    "GetTask", "GitStatusCheck", "McpEvents", "McpTaskShowQuestion", "OfferChromeSetup", "OtherAgentsCheck",
    "Poll", "Projects", "ReadNotifications", "SearchMcpRegistry", "SearchPlugins", "SearchSkills",
    "SendFeedback", "SendFile", "SendToProject", "SendUserMessage", "SetGoal", "SuggestPluginInstall",
    "SuggestSkills", "SwitchModel", "WrapUp", "Yield",
)  # fmt: skip

# An agent gets these only if its `tools` names them.
NAMED_ONLY_TOOLS = ("Glob", "Grep", "TaskCreate")
# An agent that runs in the background does not get these.
FOREGROUND_TOOLS = ("CronCreate", "CronDelete", "CronList", "ListAgents", "ReportFindings")

# These change nothing and reach nothing outside.
READING_TOOLS = ("Read", "Glob", "Grep")
# Old names that still work.
TOOL_ALIASES = {"Task": "Agent", "KillShell": "TaskStop", "KillBash": "TaskStop"}

# Old names that resolve to nothing, and the tools that do their work now, best first.
RETIRED_TOOLS = {
    "BashOutput": ("Read", "Bash"),
    "LS": ("Glob", "Bash"),
    "MultiEdit": ("Edit",),
    "NotebookRead": ("Read",),
    "SlashCommand": ("Skill",),
    "TodoRead": ("TaskList", "TodoWrite"),
}
# Gone, with nothing in their place, also where agent teams are turned on.
REMOVED_TOOLS = ("TeamCreate", "TeamDelete")
