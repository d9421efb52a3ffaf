"""Times mltagger and its peers in turn, on the same input. See docs/performance.md."""
