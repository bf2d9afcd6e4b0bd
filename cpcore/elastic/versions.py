"""Which servers cpcore works with."""

import re
from typing import Any

from cpcore.elastic.address import ELASTICSEARCH, OPENSEARCH, Address
from cpcore.spec.errors import InputError

SERVERLESS, UNKNOWN = "serverless", "unknown"
_OLDEST = {ELASTICSEARCH: (8, 0), OPENSEARCH: (2, 19)}
_DISGUISE = "7.10.2"  # what OpenSearch says in its compatibility mode


def checked_version(about: dict[str, Any], address: Address) -> str:
    """`about` is the server's answer to `GET /`."""
    version = about.get("version")
    if not isinstance(version, dict) or "number" not in version:
        raise InputError(f"{address.url} does not answer as a search server. Check the address.")
    number, names = str(version["number"]), f"{version.get('distribution')} {about.get('tagline')}"
    product = OPENSEARCH if OPENSEARCH in names.lower() else ELASTICSEARCH
    if product != address.product:
        raise InputError(
            f"{address.url} is {product} {number}, and was named as {address.product}. Start its "
            f"address with {product}://, or give its connection that type."
        )
    if version.get("build_flavor") == SERVERLESS:
        return SERVERLESS
    if (product, number) == (OPENSEARCH, _DISGUISE):
        return UNKNOWN
    if tuple(map(int, re.findall(r"\d+", number)[:2])) < _OLDEST[product]:
        raise InputError(
            f"{address.url} is {product} {number}. cpcore needs Elasticsearch 8 or 9, or "
            "OpenSearch 2.19 or 3. Upgrade it, or export the documents to files."
        )
    return number
