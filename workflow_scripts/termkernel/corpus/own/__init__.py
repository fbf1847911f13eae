"""Users' own files: tables and folders in, tables out."""
