"""The plugin's pages, which only the API server loads."""
