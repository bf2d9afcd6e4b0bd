import atexit
import os
import uuid
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

import pytest

from cpcore.elastic import client
from cpcore.elastic.address import Address, parse_server_url
from cpcore.elastic.client import Server
from stack import servers
from tests.conftest import missing
from tests.production.search import Search
from tests.production.specification import faults_in

# Importing Airflow writes its settings into its home.
_home = TemporaryDirectory(prefix="cpcore-airflow-")
os.environ["AIRFLOW_HOME"] = _home.name
atexit.register(_home.cleanup)


@contextmanager
def installed():
    try:
        yield
    except servers.NotInstalledError as error:
        missing(str(error))


@pytest.fixture(scope="session")
def opensearch():
    with ExitStack() as running:
        with installed():
            service = running.enter_context(servers.opensearch())
        yield service


@pytest.fixture(scope="session")
def search(request):
    """CPCORE_TEST_SERVER names a server of your own to test on, as the command line would."""
    if url := os.environ.get("CPCORE_TEST_SERVER"):
        return Search(parse_server_url(url)[0])
    port = request.getfixturevalue("opensearch").port
    return Search(Address("opensearch", f"http://127.0.0.1:{port}"))


@pytest.fixture
def index():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture(params=["opensearch", "elasticsearch"])
def proxy(request, search):
    with search.proxy(request.param) as running:
        yield running
    if request.param == "elasticsearch":
        with installed():
            assert [fault for each in running.requests for fault in faults_in(each)] == []


@pytest.fixture
def server(proxy):
    """Each product's own client, before the real server."""
    return Server(Address(proxy.product, proxy.url))


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.01)
