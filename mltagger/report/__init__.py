"""Views of results: for files, terminals, pages and notebooks."""
