"""Runs each contender in a process of its own, compares the answers, and prints the times."""
