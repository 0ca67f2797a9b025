"""Paid calls: cassettes, retries, concurrency, budget and prices."""
