"""A reader for each file format. `formats.py` lists them."""
