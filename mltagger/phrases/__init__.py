"""Phrases, found by patterns over a part-of-speech model's tags."""
