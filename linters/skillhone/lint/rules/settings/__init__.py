"""Rules for settings files and permission rules."""
