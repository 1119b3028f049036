"""The algorithms that mine each block alone at a lower threshold, and then recount."""
