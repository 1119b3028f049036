"""The kernels that generate and count candidates."""
