"""One case for each provider, patient and field, such as test_field[rules-P0042-pack_years].

A patient's cases share one request. `pytest --help` lists the options,
and docs/reference/python.md the fixtures.
"""


def test_field(smoking_case):
    smoking_case.check()
