import fsspec
import pytest

from cpcore.io.storage import Folder
from cpcore.spec.errors import InputError, StorageError
from tests.conftest import CATEGORIES, cpcore
from tests.production.proxy import Proxy, refuse


@pytest.fixture
def refusing():
    with Proxy(None, "storage") as proxy:
        proxy.on("", refuse(403), times=99)
        yield proxy.url


@pytest.mark.parametrize("name", ["a::b", "out[1]", "out*", "{{ x }} 100%"])
def test_a_local_folder_is_exactly_the_one_named(name, tmp_path):
    Folder(str(tmp_path / "out1")).write("kept", b"other")
    (folder := Folder(str(tmp_path / name))).write("kept", b"own")
    assert (tmp_path / name / "kept").read_bytes() == b"own"
    folder.remove("kept")
    assert [path.parent.name for path in tmp_path.rglob("kept")] == ["out1"]


@pytest.mark.parametrize("url", ["memory://out[1]", "memory://out*"])
def test_a_remote_folder_that_would_be_read_as_a_pattern_is_refused(url):
    with pytest.raises(InputError, match="in its URL"):
        Folder(url)


def test_a_refused_download_names_its_status_and_not_its_signature(refusing):
    outcome = cpcore("check", f"{refusing}/a.csv?signature=hidden", "--categories", CATEGORIES)
    assert outcome.code == 2
    assert f"{refusing}/a.csv (ClientResponseError 403)" in outcome.err
    assert "hidden" not in outcome.err


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_missing_storage_credentials_are_named(refusing, monkeypatch, tmp_path):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_ENDPOINT_URL", refusing)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    try:
        with pytest.raises(StorageError, match=r"s3://bucket/work \(NoCredentialsError\)"):
            Folder("s3://bucket/work").read_json("plan.json")
    finally:
        fsspec.get_filesystem_class("s3").clear_instance_cache()
