"""Buying through batch APIs. A batch replaces only the sending: its replies land in the cassettes."""
