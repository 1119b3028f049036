"""Threads, progress and cancelling."""
