"""The picture of a grid world."""
