"""Rules for what should not ship, and for what breaks once it is installed."""
