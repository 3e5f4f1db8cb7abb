"""How much of one file is looked at, so that time stays linear. All lie far above real use."""

# Things of one kind that are cheap to check, such as links, paths and names.
MAX_MATCHES = 2_000
# Things of one kind that may each cost a pass over the file, or the reading of another.
MAX_PLACES = 500
# Characters in one command, rule or pattern.
MAX_LINE = 20_000
# Characters that are parsed in full, or read again and again.
MAX_TEXT = 200_000
# Rows in a list that someone reads at a glance.
MAX_SHOWN = 20
