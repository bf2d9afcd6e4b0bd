"""Elasticsearch and OpenSearch, as a source of documents and a sink for labels."""
