"""Compiling and caching kernels, and the CPU instructions that they may use."""
