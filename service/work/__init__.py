"""Who does the work: this process, or workers reached through Redis."""
