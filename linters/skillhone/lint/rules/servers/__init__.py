"""Rules for MCP servers and language servers."""
