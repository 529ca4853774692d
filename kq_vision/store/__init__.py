"""What is remembered in the home folder."""
