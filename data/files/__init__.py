"""Reading and writing files: text, tables and the archives of stored models."""
