"""The options of a call, in four small types. This package imports nothing slow."""
