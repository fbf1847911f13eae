"""Reading, checking and completing the settings."""
