"""Documents with positions: JSON, YAML, Markdown, shell and schemas."""
