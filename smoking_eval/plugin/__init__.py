"""The pytest plugin. A conftest.py switches it on with `pytest_plugins = ["smoking_eval.plugin"]`.

The guard's entry point imports this module before pytest can rewrite it: PYTEST_DONT_REWRITE
"""

pytest_plugins = [
    "smoking_eval.plugin.hooks",
    "smoking_eval.plugin.extraction",
    "smoking_eval.plugin.i2b2",
    "smoking_eval.plugin.symptomcheck",
]
