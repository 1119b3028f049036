"""Engines run jobs, and know nothing of algorithms.

A new engine is a folder here with a class that follows `contract.py`, and a line in `registry.py`.
"""
