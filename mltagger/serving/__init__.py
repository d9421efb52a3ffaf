"""A model as one graph for TF Serving: text in, labels out."""
