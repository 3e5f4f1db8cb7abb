#!/bin/sh
echo "Deleting cluster resources is left to the person on call." >&2
exit 2
