"""A job's store on a real S3 server."""

import fsspec
import pytest

from cpcore.jobs.answers import Answer, Answers
from cpcore.jobs.doctor import examine
from stack import servers
from stack.service import wait_for
from tests.production.conftest import installed
from tests.production.jobs import make_job

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]


def test_answers_are_read_back_and_a_mistyped_bucket_is_named(tmp_path, monkeypatch):
    def store_fault(store):
        findings = examine(make_job(tmp_path, store=store), pytest.fail)
        [found] = [each for each in findings if each.subject == "store"]
        return found.error

    def has_bucket():
        try:
            return fsspec.filesystem("s3").mkdir("jobs") is None
        except OSError:
            return False

    with installed(), servers.s3("key", "secret") as service:
        login = {"ACCESS_KEY_ID": "key", "SECRET_ACCESS_KEY": "secret"}
        place = {
            "ENDPOINT_URL": f"http://127.0.0.1:{service.port}",
            "EC2_METADATA_DISABLED": "true",
        }
        for name, value in (login | place).items():
            monkeypatch.setenv(f"AWS_{name}", value)
        wait_for(has_bucket, "the bucket", 30)
        assert store_fault("s3://jobs/store") is None
        assert "no bucket 'jbos'" in str(store_fault("s3://jbos/store"))
        answers = Answers("s3://jobs/store/job")
        given = [Answer(str(n), "a text", "", ["a"], None, str(n)) for n in (2, 1)]
        assert answers.all() == []
        for each in given:
            answers.add(each)
        assert answers.all() == given
