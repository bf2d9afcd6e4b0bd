import base64
import logging
import ssl

import pytest
import trustme

from cpcore.server.address import Address, parse_server_url
from cpcore.server.client import ATTEMPTS, Server
from cpcore.spec.errors import InputError, ServerError
from tests.conftest import CATEGORIES, cpcore
from tests.production.proxy import DROP, Proxy, refuse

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
    with Proxy(search.url, product, context) as proxy:
        with pytest.raises(InputError, match=r"No trusted TLS.*ca_certs"):
            Server(Address(product, proxy.url)).call("count", index="none-*")
        assert not proxy.requests
        server = Server(Address(product, proxy.url, ca_certs=str(trusted)))
        assert server.call("count", index="none-*")["count"] == 0


def test_a_web_page_in_place_of_an_answer_is_named(server, proxy):
    proxy.on("_count", lambda _forward: (200, b"<h1>Please log in</h1>"))
    with pytest.raises(ServerError, match="does not answer as a search server"):
        server.call("count", index="none-*")
