"""Speed and memory targets, as ratios within one run. docs/reference/performance.md gives the method."""
