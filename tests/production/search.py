"""Set a search server up and look into it, without cpcore's own code."""

import json

import pytest
import urllib3

from cpcore.elastic.client import Server
from tests.production.proxy import Proxy

MAPPING = {"properties": {"text": {"type": "text"}, "created": {"type": "date"}}}


class Search:
    def __init__(self, address):
        self.address, self.url, self._headers = address, address.url, {}
        if address.api_key:
            self._headers = {"authorization": f"ApiKey {address.api_key}"}
        elif address.user:
            self._headers = urllib3.make_headers(basic_auth=f"{address.user}:{address.password}")
        self._pool = urllib3.PoolManager(ca_certs=address.ca_certs, timeout=120, retries=False)

    def connect(self, _name):
        return Server(self.address)

    def proxy(self, product, tls=None):
        if (self.address.product, product) == ("elasticsearch", "opensearch"):
            pytest.skip("The server under test is Elasticsearch.")
        return Proxy(self, product, tls)

    def request(self, method, path, body=None, headers=None):
        headers = {"content-type": "application/json"} | (headers or {}) | self._headers
        return self._pool.request(method, self.url + path, body=body, headers=headers)

    def __call__(self, method, path, body=None):
        answer = self.request(method, f"/{path}", None if body is None else json.dumps(body))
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
            answer = self.request("POST", "/_bulk?refresh=true", "".join(lines)).json()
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
