"""Settings and errors. Light imports only."""
