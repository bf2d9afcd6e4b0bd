import atexit
import os
import uuid
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

import pytest

from cpcore.server import client
from cpcore.server.address import Address
from cpcore.server.client import Server
from stack import servers
from tests.conftest import missing
from tests.production.proxy import Proxy
from tests.production.search import Search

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
def search(opensearch):
    return Search(f"http://127.0.0.1:{opensearch.port}")


@pytest.fixture
def index():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture(params=["opensearch", "elasticsearch"])
def proxy(request, search):
    with Proxy(search.url, request.param) as running:
        yield running


@pytest.fixture
def server(proxy):
    """Each product's own client, before the real server."""
    return Server(Address(proxy.product, proxy.url))


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.01)
