"""The depth-first search. `space.py` explains its terms, and `loop.py` has its kernel."""
