"""The demo: real text that needs no download."""
