"""The kernels that turn text and tables into baskets of codes."""
