import os

from smoking_eval.files.sorting import sorted_on_disk


def test_more_than_the_memory_limit_is_sorted():
    """160 MB, against SQLite's cache of 2 MB."""
    items = (f"{number * 7919 % 20_000:06}{os.urandom(4000).hex()}" for number in range(20_000))
    ordered = sorted_on_disk(items, str, lambda item: item[:6])
    assert [int(item[:6]) for item in ordered] == list(range(20_000))
