"""SymptomCheck results as text."""
