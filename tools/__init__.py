"""Set-up scripts, the demo, and the rig that the demo, the tests and the benchmarks share."""
