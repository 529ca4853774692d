"""The review: which question comes next and what answers it, for the terminal and the page."""
