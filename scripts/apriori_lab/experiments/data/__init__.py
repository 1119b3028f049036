"""Provides the data sets of a suite: generated, public or local."""
