"""What the commands do to a cluster: start, resize, check and use it."""
