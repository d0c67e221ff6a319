"""Find the files of an input, and open each file type as a table."""
