"""The types that every layer shares, and what needs neither TensorFlow nor files."""
