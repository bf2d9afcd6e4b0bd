"""Settings, categories, the stage graph and errors. Light imports only."""
