"""Set a search server up and look into it, without cpcore's own code."""

import json

import urllib3

MAPPING = {"properties": {"text": {"type": "text"}, "created": {"type": "date"}}}


class Search:
    def __init__(self, url):
        self.url = url

    def __call__(self, method, path, body=None):
        answer = urllib3.request(method, f"{self.url}/{path}", json=body, timeout=60)
        assert answer.status < 300, answer.data
        return answer.json()

    def create(self, index, documents=None, mapping=MAPPING, shards=2):
        settings = {"number_of_shards": shards, "number_of_replicas": 0}
        self("PUT", index, {"settings": settings, "mappings": mapping})
        self.add(index, documents or {})

    def add(self, index, documents, **options):
        lines = [
            json.dumps(line) + "\n"
            for id_, source in documents.items()
            for line in ({"create": {"_index": index, "_id": id_, **options}}, source)
        ]
        if lines:
            answer = urllib3.request(
                "POST",
                f"{self.url}/_bulk?refresh=true",
                body="".join(lines),
                headers={"content-type": "application/x-ndjson"},
                timeout=120,
            ).json()
            assert not answer["errors"], answer

    def edit(self, index, id_, fields):
        self("POST", f"{index}/_update/{id_}?refresh=true", {"doc": fields})

    def hits(self, index):
        self("POST", f"{index}/_refresh")
        answer = self("POST", f"{index}/_search", {"size": 10_000, "version": True})
        return sorted(answer["hits"]["hits"], key=lambda hit: (hit["_index"], hit["_id"]))

    def sources(self, index):
        return {hit["_id"]: hit["_source"] for hit in self.hits(index)}

    def versions(self, index):
        """How often each document has been written."""
        return {hit["_id"]: hit["_version"] for hit in self.hits(index)}
