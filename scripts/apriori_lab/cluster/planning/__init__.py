"""Turns an inventory into a checked and sized manifest, without touching any node."""
