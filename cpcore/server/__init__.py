"""The one adapter for Elasticsearch and OpenSearch."""
