"""Frozen pretrained encoders: their files, their pieces, and the features that they give words."""
