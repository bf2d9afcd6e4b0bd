"""Stage functions, their artifacts and the local runner."""
