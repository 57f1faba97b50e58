"""Measurements, each run as `python -m benchmarks.NAME`; the docs give their figures."""
