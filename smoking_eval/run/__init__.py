"""What every suite's run needs: settings, scheduling, gates, the run folder and interrupts."""
