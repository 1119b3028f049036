"""The Python interface: the functions that users call, and the results that they hold."""
