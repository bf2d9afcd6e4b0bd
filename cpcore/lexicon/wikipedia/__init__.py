"""Lexical reference rules from Wikipedia (Shnarch et al., 2009)."""
