"""Call either server through its own client, with one way to retry and to fail."""

import json
import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from operator import attrgetter
from typing import Any, TypeAlias

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from cpcore.elastic.address import ELASTICSEARCH, Address
from cpcore.elastic.versions import UNKNOWN, checked_version
from cpcore.spec.errors import CpcoreError, InputError, ServerError

Json: TypeAlias = dict[str, Any]

BUSY = frozenset({429, 502, 503, 504})
ATTEMPTS = 6
FIRST_WAIT_SECONDS = 0.5
_DROPPED = 0  # stands for a status where no answer came
REFUSED, FORBIDDEN, MISSING, CONFLICT, _TOO_LARGE = 401, 403, 404, 409, 413
_TIMEOUT_SECONDS = 120
GREETING_SECONDS = 5
_KEEP_ALIVE = "15m"


def backing_off(attempts: int = ATTEMPTS, **options: Any) -> Retrying:
    wait = wait_exponential(FIRST_WAIT_SECONDS)
    return Retrying(stop=stop_after_attempt(attempts), wait=wait, reraise=True, **options)


class Server:
    """Nothing is imported or opened before the first call."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._is_elastic = address.product == ELASTICSEARCH
        # What orders a point in time's hits. OpenSearch has had `_shard_doc` only since 3.3.
        self.position = "_shard_doc" if self._is_elastic else "_doc"

    def __str__(self) -> str:
        return self.address.url

    @cached_property
    def version(self) -> str:
        """Asked once and briefly, so that a wrong address or server fails within seconds."""
        try:
            about = backing_off(2, retry=retry_if_exception(_may_pass))(
                self._call_once, "info", {}, GREETING_SECONDS
            )
        except ServerError as error:
            if error.status not in {FORBIDDEN, MISSING}:
                raise
            return UNKNOWN  # A role may not ask, and Amazon's Serverless does not say.
        return checked_version(about, self.address)

    def call(self, method: str, **arguments: Any) -> Json:
        """A method that both clients have, such as `indices.create`. It must be safe to repeat."""
        retrying = backing_off(retry=retry_if_exception(_may_pass))
        return retrying(self._call_once, method, arguments)

    def bulk(self, actions: Sequence[tuple[Json, Json]]) -> list[Json]:
        """Each item's own result. The request succeeds even where items fail."""
        if not actions:
            return []
        try:
            answer = self.call("bulk", body=[line for action in actions for line in action])
        except ServerError as error:
            if error.status != _TOO_LARGE or not (half := len(actions) // 2):
                raise
            return self.bulk(actions[:half]) + self.bulk(actions[half:])
        return [result for item in answer["items"] for result in item.values()]

    def open_point_in_time(self, index: str) -> Json:
        """What a search takes as its `pit`."""
        if self._is_elastic:
            answer = self.call("open_point_in_time", index=index, keep_alive=_KEEP_ALIVE)
        else:
            options = {"keep_alive": _KEEP_ALIVE, "allow_partial_pit_creation": "false"}
            answer = self.call("create_pit", index=index, params=options)
        refuse_partial(answer)
        return {"id": answer["id" if self._is_elastic else "pit_id"], "keep_alive": _KEEP_ALIVE}

    def close_point_in_time(self, pit: Json) -> None:
        """Tried once: a point in time that stays open expires by itself."""
        try:
            if self._is_elastic:
                self._call_once("close_point_in_time", {"id": pit["id"]})
            else:
                self._call_once("delete_pit", {"body": {"pit_id": [pit["id"]]}})
        except ServerError as error:
            logging.getLogger(__name__).debug("A point in time stays open: %s", error)

    def _call_once(self, method: str, arguments: Json, seconds: int = _TIMEOUT_SECONDS) -> Json:
        client = self._client
        if self._is_elastic:
            client = client.options(request_timeout=seconds)
        else:
            arguments = arguments | {"request_timeout": seconds}
        call: Callable[..., Any] = attrgetter(method)(client)
        library = self._library
        refusal = library.ApiError if self._is_elastic else library.TransportError
        try:
            answer = call(**arguments)
        except library.SSLError as error:
            raise InputError(
                f"No trusted TLS connection to {self} ({_innermost(error)}). Name its CA's "
                "certificate in CPCORE_SERVER_CA_CERTS or the connection's `ca_certs`. If that is "
                "refused too, give its fingerprint in CPCORE_SERVER_CA_FINGERPRINT or "
                "`ca_fingerprint`. If it has no TLS, use http."
            ) from None
        except (library.ConnectionError, library.ConnectionTimeout) as error:
            raise ServerError(
                f"No answer from {self} ({_innermost(error)}). Check that it is running.", _DROPPED
            ) from None
        except refusal as error:
            raise self._refusal(error) from None
        except library.SerializationError:
            answer = None  # A login page, or some other service.
        body = getattr(answer, "body", answer)
        if not isinstance(body, dict):
            raise ServerError(f"{self} does not answer as a search server. Check the address.")
        return body

    def _refusal(self, error: Any) -> CpcoreError:
        status, body = getattr(error, "status_code", None), getattr(error, "info", None)
        if self._is_elastic and _is_of_another_release(error, self._library):
            return InputError(
                f"{self} does not take the client of Elasticsearch {self._library.__versionstr__}. "
                "For Elasticsearch 8 or 9, install client 8.19. Name OpenSearch as opensearch."
            )
        if status == REFUSED:
            # Its reason names the user or the key.
            return ServerError(f"{self} refused the login. Check the user and the secret.", status)
        cause = describe(body["error"]) if isinstance(body, dict) and "error" in body else error
        fix = " Grant the login this privilege." * ("security_exception" in str(cause))
        return ServerError(f"{self} answered {status}: {cause}.{fix}", status)

    @cached_property
    def _library(self) -> Any:
        try:
            return import_module("elasticsearch" if self._is_elastic else "opensearchpy")
        except ImportError:
            product = self.address.product
            raise InputError(
                f"The {product} client is not installed. In cpcore's folder, run: "
                f'pip install ".[{product}]"'
            ) from None

    @cached_property
    def _client(self) -> Any:
        address, library = self.address, self._library
        options: Json = {"max_retries": 0}
        if address.url.startswith("https") and address.ca_fingerprint:
            options["ssl_assert_fingerprint"] = address.ca_fingerprint
            # The fingerprint stands in for the chain, which opensearch-py would check as well.
            options |= {} if self._is_elastic else {"verify_certs": False, "ssl_show_warn": False}
        elif address.url.startswith("https"):
            options["verify_certs"] = address.verify_certs
            options |= {"ca_certs": address.ca_certs} if address.ca_certs else {}
        if address.signing:
            options["http_auth"] = library.Urllib3AWSV4SignerAuth(_aws_login(), *address.signing)
        elif address.api_key:
            options["headers"] = {"authorization": f"ApiKey {address.api_key.strip()}"}
        elif address.user:
            name = "basic_auth" if self._is_elastic else "http_auth"
            options[name] = (address.user, address.password or "")
        # Both clients log each request, and each failure with a traceback. Ours are raised.
        for logger in ("opensearch", "elastic_transport"):
            logging.getLogger(logger).setLevel(logging.ERROR)
        client = library.Elasticsearch if self._is_elastic else library.OpenSearch
        return client(address.url, **options)


def refuse_partial(answer: Json) -> None:
    """Both servers answer 200 with what the healthy shards hold."""
    shards = answer.get("_shards", {})
    if answer.get("timed_out"):
        raise ServerError("The search timed out on the server, so its hits are incomplete.")
    if shards.get("failed") or shards.get("successful", 0) < shards.get("total", 0):
        failures = "; ".join(
            f"shard {each.get('shard')} of {each.get('index')} ({describe(each.get('reason'))})"
            for each in shards.get("failures", [])
        )
        raise ServerError(
            f"Only {shards['successful']} of {shards['total']} shards answered. "
            f"Missing: {failures or 'see _cat/shards'}."
        )


def describe(error: Any) -> str:
    """The server's own words for an error."""
    if not isinstance(error, dict):
        return str(error)
    causes = [*error.get("root_cause", []), error.get("caused_by"), error]
    cause = next((each for each in causes if each and each.get("reason")), None)
    return f"{cause.get('type')}: {cause['reason']}"[:500] if cause else json.dumps(error)[:500]


def _is_of_another_release(error: Any, library: Any) -> bool:
    """Elastic's client names its release in the media type, and expects a header in return."""
    refuses_type = error.status_code == 406 or "media_type_header_exception" in str(error)
    return refuses_type or isinstance(error, library.UnsupportedProductError)


def _aws_login() -> Any:
    try:
        from botocore.session import Session
    except ImportError:
        raise InputError(
            'Signing for Amazon needs botocore. In cpcore\'s folder, run: pip install ".[aws]"'
        ) from None
    if not (credentials := Session().get_credentials()):
        raise InputError("No AWS credentials were found. Set AWS_PROFILE, or give a user.")
    return credentials


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, ServerError) and error.status in BUSY | {_DROPPED}


def _innermost(error: BaseException) -> BaseException:
    inner = error.__cause__ or error.__context__
    return _innermost(inner) if inner else error
