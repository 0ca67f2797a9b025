"""What is asked and how it is scored, one package a benchmark."""
