"""The on-demand jobs in the editor.

This folder is the server's side. The jobs themselves, and the reading of their results, are in `worker` and
run in child processes. So typing never waits for them, their imports are not the server's to keep, and
they stop when the server does, however it ends.
"""
