"""The rules, by subject. Every module below is loaded."""
