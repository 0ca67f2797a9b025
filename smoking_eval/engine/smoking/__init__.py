"""A smoking-history run, from settings to its folder."""
