"""Evenhand timed beside its peers. Run `python -m benchmarks`; the README here has the method."""
