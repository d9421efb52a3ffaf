"""A reader for each format of data. None knows a method."""
