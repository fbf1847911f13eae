"""Training a method, and the model that results: its file, predictions and explanations."""
