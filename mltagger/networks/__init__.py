"""Whole networks, put together from layers: ids in, scores and a loss out."""
