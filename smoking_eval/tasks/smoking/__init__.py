"""Smoking history: ten fields from one clinical note."""
