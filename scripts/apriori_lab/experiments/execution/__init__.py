"""Plans the trials of a suite, runs them here or on a cluster, and stores their outcomes."""
