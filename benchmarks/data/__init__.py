"""The data sets and thresholds that are mined, and the peers' loaders for them."""
