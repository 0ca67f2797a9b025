"""Building an answer key: a labelling page, agreement, and adjudication. See `docs/labelling.md`."""

from pathlib import Path

# For any page that edits fields.
EDITOR_STYLE, EDITOR_SCRIPT = Path(__file__).with_name("editor.css"), Path(__file__).with_name("editor.js")
