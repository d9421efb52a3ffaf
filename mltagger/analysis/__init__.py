"""What a model's results say about the texts: phrases, faithfulness, what to correct."""
