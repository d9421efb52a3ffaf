"""Keras layers that work on flat, unpadded tokens."""
