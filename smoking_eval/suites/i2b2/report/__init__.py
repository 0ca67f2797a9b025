"""i2b2 scores as text and JSON."""
