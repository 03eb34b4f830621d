"""Holds every name in the event tables against golden values, credited in docs/eventdb.md."""

import sys

import cores
import corrections
import equivalents
import harness
import l2unit
import merced
import p4
import presets
import properties

for family in (p4, merced, l2unit, presets, cores, corrections, equivalents, properties):
    family.check_all()
print(f"1..{len(harness.outcomes)}")
sys.exit(not all(harness.outcomes))
