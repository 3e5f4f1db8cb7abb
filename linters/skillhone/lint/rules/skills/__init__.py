"""Rules for skills, commands and agents."""
