"""A seeded, fictional cohort. Facts are drawn first; the key and the note both follow from them."""
