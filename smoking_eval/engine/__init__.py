"""One run from settings to summary. pytest and the command line both call it."""
