"""Rules for names that cannot be called."""
