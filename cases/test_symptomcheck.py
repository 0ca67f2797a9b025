"""One case for each vignette and experiment, such as test_consultation[vignette007-experiment1].

There are none unless --doctor_llm=LLM is given. See docs/reference/symptomcheck.md.
"""


def test_consultation(symptomcheck_case):
    symptomcheck_case.check()
