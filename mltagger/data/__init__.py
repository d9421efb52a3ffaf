"""Sentences, the readers that make them, and their way to batches."""
