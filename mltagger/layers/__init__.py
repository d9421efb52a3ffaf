"""Keras layers. They work on flat, unpadded rows: all tokens end to end, beside `lengths`."""
