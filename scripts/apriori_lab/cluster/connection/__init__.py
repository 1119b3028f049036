"""Reaches the Docker engine through its client, and the nodes through SSH."""
