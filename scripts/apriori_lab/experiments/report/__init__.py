"""Presents the results as a page, figures, a CSV file and a summary for the terminal."""
