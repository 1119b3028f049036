"""Files and frames become integer-coded baskets and an item dictionary."""
