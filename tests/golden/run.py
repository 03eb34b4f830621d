"""Checks every name in eventdb/ against the tables beside this file, which docs/eventdb.md credits."""

import sys

import equivalents
import harness
import l2unit
import merced
import p4
import presets

for family in (p4, merced, l2unit, presets, equivalents):
    family.check_all()
print(f"1..{len(harness.outcomes)}")
sys.exit(not all(harness.outcomes))
