"""The parts of the supervised methods that need no network."""
