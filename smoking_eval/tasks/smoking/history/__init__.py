"""From a patient's notes to one row of a screening work list. `docs/screening.md` states the rules."""
