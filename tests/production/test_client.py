import base64
import hashlib
import json
import logging
import re
import socket
import ssl
from dataclasses import replace

import pytest
import trustme

from cpcore.elastic import client
from cpcore.elastic.address import Address, parse_server_url
from cpcore.elastic.client import ATTEMPTS, Server
from cpcore.elastic.connections import from_environment
from cpcore.elastic.mappings import mappings_of
from cpcore.spec.errors import InputError, ServerError
from tests.conftest import CATEGORIES, cpcore
from tests.production.conftest import installed
from tests.production.proxy import DROP, Request, refuse
from tests.production.specification import faults_in

SECRET = "correct-horse"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("elasticsearch://example.com/logs-*", ("https://example.com:9200", "logs-*")),
        ("OpenSearch+HTTP://127.0.0.1:1/a,b/", ("http://127.0.0.1:1", "a,b")),
        ("opensearch://example.com:443/under/here/t", ("https://example.com:443/under/here", "t")),
    ],
)
def test_an_address_uses_tls_unless_it_says_otherwise(url, expected):
    address, index = parse_server_url(url)
    assert (address.url, index) == expected
    assert address.verify_certs


@pytest.mark.parametrize("scheme", ["elasticsearch", "opensearch+ftp", "https"])
def test_a_password_in_an_address_is_refused_and_not_repeated(scheme, tmp_path):
    url = f"{scheme}://me:{SECRET}@127.0.0.1:1/tickets"
    outcome = cpcore("run", url, "--categories", CATEGORIES, "--out", tmp_path)
    assert outcome.code == 2
    assert SECRET not in outcome.err + outcome.out


@pytest.mark.parametrize("fault", [refuse(429), refuse(503), lambda _forward: DROP])
def test_a_passing_fault_is_retried(server, proxy, fault):
    proxy.on("_count", fault, times=ATTEMPTS - 1)
    assert server.call("count", index="none-*")["count"] == 0
    assert len(proxy.requests) == ATTEMPTS


@pytest.mark.parametrize(("status", "tries"), [(429, ATTEMPTS), (400, 1), (403, 1)])
def test_a_lasting_fault_names_its_cause(server, proxy, status, tries):
    proxy.on("_count", refuse(status), times=99)
    with pytest.raises(ServerError, match=f"answered {status}: rejected_execution_exception: on"):
        server.call("count", index="none-*")
    assert len(proxy.requests) == tries


@pytest.mark.parametrize(
    ("login", "header"),
    [
        (
            {"user": "me", "password": SECRET},
            "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode(),
        ),
        ({"api_key": SECRET}, f"ApiKey {SECRET}"),
    ],
)
def test_a_login_is_sent_and_never_shown(proxy, login, header, caplog):
    caplog.set_level(logging.DEBUG)
    address = Address(proxy.product, proxy.url, **login)
    proxy.on("_count", refuse(401))
    with pytest.raises(ServerError, match="refused the login") as raised:
        Server(address).call("count", index="none-*")
    assert proxy.requests[0].headers["authorization"] == header
    assert header.split()[1] not in (shown := f"{raised.value!r} {address!r} {caplog.text}")
    assert SECRET not in shown


@pytest.mark.parametrize("product", ["opensearch", "elasticsearch"])
def test_tls_is_verified(search, product, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(trusted := tmp_path / "ca.pem")
    with search.proxy(product, context) as proxy:
        with pytest.raises(InputError, match=r"No trusted TLS.*ca_certs"):
            Server(Address(product, proxy.url)).call("count", index="none-*")
        assert not proxy.requests
        server = Server(Address(product, proxy.url, ca_certs=str(trusted)))
        assert server.call("count", index="none-*")["count"] == 0


def test_a_web_page_in_place_of_an_answer_is_named(server, proxy):
    proxy.on("_count", lambda _forward: (200, b"<h1>Please log in</h1>"))
    with pytest.raises(ServerError, match="does not answer as a search server"):
        server.call("count", index="none-*")


@pytest.mark.parametrize("product", ["opensearch", "elasticsearch"])
def test_a_fingerprint_stands_in_for_a_ca(search, product):
    context, certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), trustme.CA().issue_cert("other")
    certificate.configure_cert(context)
    der = ssl.PEM_cert_to_DER_cert(certificate.cert_chain_pems[0].bytes().decode())
    with search.proxy(product, context) as proxy:
        with pytest.raises(InputError, match="No trusted TLS"):
            Server(Address(product, proxy.url, ca_fingerprint="ab" * 32)).call(
                "count", index="none-*"
            )
        assert not proxy.requests
        pinned = Address(product, proxy.url, ca_fingerprint=hashlib.sha256(der).hexdigest())
        assert Server(pinned).call("count", index="none-*")["count"] == 0


@pytest.mark.parametrize(
    ("host", "signing"),
    [
        ("search-a-b.eu-west-1.es.amazonaws.com", ("eu-west-1", "es")),
        ("a.us-gov-east-1.aoss.amazonaws.com", ("us-gov-east-1", "aoss")),
        ("search-a.aos.us-east-2.on.aws", ("us-east-2", "es")),
        ("a.es.us-east-1.aws.elastic.cloud", None),
    ],
)
def test_a_hosted_address_has_port_443_and_amazons_is_signed(host, signing):
    address, _ = parse_server_url(f"opensearch://{host}/tickets")
    assert (address.url, address.signing) == (f"https://{host}:443", signing)
    assert replace(address, user="me").signing is None


def test_requests_to_amazon_are_signed(search, monkeypatch):
    for name, value in {"ACCESS_KEY_ID": "KEY", "SECRET_ACCESS_KEY": SECRET}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with search.proxy("opensearch") as proxy:
        address = Address("opensearch", proxy.url, aws_region="eu-west-1", aws_service="aoss")
        Server(address).call("count", index="none-*", body=(body := {"query": {"match_all": {}}}))
    [sent] = proxy.requests
    assert json.loads(sent.body) == body
    assert re.match(
        r"AWS4-HMAC-SHA256 Credential=KEY/\d+/eu-west-1/aoss/", sent.headers["authorization"]
    )
    assert sent.headers["x-amz-content-sha256"] == hashlib.sha256(sent.body).hexdigest()


@pytest.mark.parametrize(
    ("product", "version", "expected"),
    [
        ("opensearch", {"distribution": "opensearch", "number": "2.19.1"}, "2.19.1"),
        ("opensearch", {"distribution": "opensearch", "number": "2.9.0"}, "needs .* 2.19 or 3"),
        ("opensearch", {"number": "8.19.0"}, "is elasticsearch 8.19.0.*elasticsearch://"),
        ("elasticsearch", {"number": "7.17.0"}, "needs Elasticsearch 8 or 9"),
        ("elasticsearch", {"number": "9.2.0"}, "9.2.0"),
        ("elasticsearch", {"number": "8.11.0", "build_flavor": "serverless"}, "serverless"),
    ],
)
def test_the_version_is_checked(search, product, version, expected):
    with search.proxy(product) as proxy:
        proxy.on("^/ ", lambda _forward: (200, {"version": version}))
        try:
            found = Server(Address(product, proxy.url)).version
        except InputError as error:
            found = f"refused: {error}"
    assert re.search(expected, found)
    assert found.startswith("refused") == (" " in expected)


def test_a_role_that_may_not_ask_the_version_still_works(server, proxy):
    proxy.on("^/ ", refuse(403, "security_exception"))
    assert mappings_of(server, "none-*") == {}


def test_elastics_client_before_opensearch_says_what_to_change(search):
    if search.address.product != "opensearch":
        pytest.skip("The server under test is Elasticsearch.")
    with pytest.raises(InputError, match="Name OpenSearch as opensearch"):
        mappings_of(Server(replace(search.address, product="elasticsearch")), "none-*")


@pytest.mark.parametrize("product", ["opensearch", "elasticsearch"])
def test_a_host_that_never_answers_is_given_up_after_two_short_waits(product, monkeypatch):
    monkeypatch.setattr(client, "GREETING_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = Server(Address(product, f"http://127.0.0.1:{silent.getsockname()[1]}"))
        with pytest.raises(ServerError, match=r"No answer from .*timed out"):
            mappings_of(server, "tickets")


@pytest.mark.parametrize(
    "given",
    [
        "opensearch://me:p%40ss@example.com:9201/http?ca_certs=",
        "generic://http://me:p%40ss@example.com:9201?product=opensearch",
        '{"conn_type": "opensearch", "host": "http://example.com:9201", '
        '"login": "me", "password": "p@ss"}',
    ],
)
def test_a_connection_is_read_from_the_environment_without_airflow(given, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_SEARCH", given)
    address = from_environment("search").address
    assert (address.product, address.url) == ("opensearch", "http://example.com:9201")
    assert (address.user, address.password) == ("me", "p@ss")


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/a/_search/point_in_time", b""),
        ("POST", "/a/_search?allow_partial_pit_creation=false", b""),
        ("POST", "/a/_search", b'{"query": {"bool": {"filters": []}}}'),
        ("POST", "/_bulk", b'{"update": {"_routing": "a"}}\n{"doc": {}}'),
    ],
)
def test_the_specification_refuses_what_elasticsearch_lacks(method, path, body):
    with installed():
        assert len(faults_in(Request(method, path, body, {}))) == 2
