"""Reads SymptomCheck result files, ours or the original's. docs/symptomcheck.md describes it."""

from smoking_eval.report.symptomcheck_saved import Results, load, show

__all__ = ["Results", "load", "show"]
