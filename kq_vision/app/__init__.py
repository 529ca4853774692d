"""The scorekeeper, under the terminal, the page and the library."""
