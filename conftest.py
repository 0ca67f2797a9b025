import pytest

import smoking_eval

pytest_plugins = ["smoking_eval.plugin"]


@pytest.fixture
def vcr_config():
    """With these settings, stock vcrpy and `@pytest.mark.vcr` replay the files in cases/cassettes."""
    return smoking_eval.vcr_config()
