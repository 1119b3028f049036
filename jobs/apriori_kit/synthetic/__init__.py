"""Synthetic baskets after Agrawal and Srikant, with the defaults of the R package arules."""

from apriori_kit.synthetic.baskets import generate

__all__ = ["generate"]
