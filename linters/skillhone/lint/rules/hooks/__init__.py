"""Rules for hooks and their scripts."""
