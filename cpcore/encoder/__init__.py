"""Sentence encoders: finding their files, and turning texts into unit vectors."""
