"""Building an answer key: a labelling page, agreement, and adjudication. See `docs/labelling.md`."""
