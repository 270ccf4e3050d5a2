"""The pictures of an MDP that is too large for a graph."""
