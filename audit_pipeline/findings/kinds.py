"""The rules whose findings carry the tool's own name in `event`."""

OBSERVED_NAMES = ("D02", "D03", "D04")
