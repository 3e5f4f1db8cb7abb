"""What is in effect in a session, given those files."""
