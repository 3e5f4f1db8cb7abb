"""What runs in the server's child processes, one job a file. Nothing here knows LSP."""
