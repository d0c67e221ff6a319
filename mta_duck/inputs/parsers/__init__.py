"""Parse text cells as numbers, times, labels and flags: first cell by cell, then with the whole column."""
