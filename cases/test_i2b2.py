"""One case for each i2b2 2014 document, such as test_document[301-01]. See docs/reference/i2b2.md.

There are none unless --i2b2-system=PATH and --i2b2-gold=PATH are given.
"""


def test_document(i2b2_document):
    i2b2_document.check()
