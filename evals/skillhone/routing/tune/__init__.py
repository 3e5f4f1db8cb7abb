"""Looks for a better description, and proposes one only on evidence."""
