"""Suites of experiments: their definition, data, execution, analysis and report."""
