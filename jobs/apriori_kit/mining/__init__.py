"""One run from start to end: start an engine, load the baskets, mine, and deliver the answer."""
