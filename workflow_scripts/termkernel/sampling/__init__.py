"""Which documents train and which test."""
