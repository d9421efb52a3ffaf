"""The methods that are built on the paper's BiLSTM."""
