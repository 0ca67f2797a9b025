"""Reads SymptomCheck result files, ours or the original's. docs/reference/symptomcheck.md describes it."""

from smoking_eval.suites.symptomcheck.report.saved import Results, load, show

__all__ = ["Results", "load", "show"]
