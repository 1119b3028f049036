"""The algorithms. Each is a driver that asks an engine to run jobs, and works on any engine."""
