"""Runs a user's own algorithm. `apriori_kit.research` exports the names that it is built from.

Kernels check nothing, so a wrong array would give a wrong count or a crash. Each name here checks
its arguments, and then calls the unchecked code that the built-in algorithms use.
"""
