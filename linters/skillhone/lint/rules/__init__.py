"""The rules, grouped by subject. Every module here is loaded."""
