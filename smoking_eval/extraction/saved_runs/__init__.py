"""Finished runs: checked, compared, and scored or reported again."""
