"""What `tokenizers` does to a word, in TensorFlow's stock ops, so that it can be exported."""
