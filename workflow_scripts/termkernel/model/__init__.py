"""A model that goes from raw text to labels: training, its file, predicting and explaining."""
