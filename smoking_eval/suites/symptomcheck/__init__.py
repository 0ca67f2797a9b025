"""SymptomCheck: a doctor questions a simulated patient and names five diagnoses, which a judge ranks."""
