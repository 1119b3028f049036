"""Paths and URIs, HDFS, and replacing a file whole."""
