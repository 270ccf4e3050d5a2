"""The lesson file format: schema, loading, editing and saving."""
