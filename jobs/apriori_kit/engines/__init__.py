"""Engines run jobs, and know nothing of algorithms. `contract.py` says what each must offer."""
