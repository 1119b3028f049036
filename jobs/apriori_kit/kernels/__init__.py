"""The compiled loops over arrays. They do no I/O, and know of no engine."""
