"""Reading and writing files as people really save them. Knows nothing of any suite."""
