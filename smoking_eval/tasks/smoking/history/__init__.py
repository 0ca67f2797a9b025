"""From a patient's notes to one row of a screening work list. `docs/reference/smoking.md` has the rules."""
