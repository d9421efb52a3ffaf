"""What `mltagger distil` trains: convolutions over the piece embeddings of an encoder."""
