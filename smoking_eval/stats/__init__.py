"""Intervals, paired tests, class scores and calibration, in pure Python. See `docs/reference/reports.md`."""
