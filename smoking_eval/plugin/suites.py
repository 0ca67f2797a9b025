"""The suites that pytest can run. The first is in the run unless only others are asked for."""

from smoking_eval.plugin import i2b2, smoking, symptomcheck

SUITES = (smoking.SUITE, i2b2.SUITE, symptomcheck.SUITE)
