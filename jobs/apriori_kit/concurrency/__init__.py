"""Threads, progress and cancelling, and the metrics of tasks."""
