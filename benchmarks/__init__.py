"""Speed and memory targets, as ratios within one run. docs/performance.md gives the method."""
