"""Sentence, token and span scores."""
