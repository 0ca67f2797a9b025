"""One SymptomCheck run, from its settings to its result file."""
