"""Generate, measure, compare: for the gate and for `burnish eval`."""
