#!/bin/sh
# Arguments: the work, and idle steps.
awk -v steps="$2" 'BEGIN { while (steps--) continue }'
seq "${1}000" | sed 's/1/one/' | sort | gzip -1 | cksum
