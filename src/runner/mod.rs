//! Which attempts are due; workers, limits, signals and progress.
