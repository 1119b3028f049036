"""Reads and writes files by path or URI: on this machine, on HDFS and in object stores."""
