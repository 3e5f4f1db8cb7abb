#!/bin/sh
grep -o 'E[0-9][0-9]*' "$1" | sort | uniq -c | sort -rn
