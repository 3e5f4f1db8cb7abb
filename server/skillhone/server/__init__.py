"""The language server: LSP in, LSP out. `app.py` lists what it answers."""
