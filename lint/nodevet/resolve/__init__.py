"""The node model: one shape for every API version and launcher, which is all that rules see."""
