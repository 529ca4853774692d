"""The trained model files, and the code that loads and runs them."""
