"""Readers of documents and writers of predictions."""
