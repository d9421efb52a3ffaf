"""Work on text inside a graph, in stock TensorFlow ops."""
