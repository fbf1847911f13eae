"""Getting and parsing documents: Reuters-21578 or the user's own."""
