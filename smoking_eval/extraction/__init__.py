"""The harness for any extraction task: from notes and an answer key to scores and reports."""
