"""Turns stored trials into measurements, and tests claims and answers against them."""
