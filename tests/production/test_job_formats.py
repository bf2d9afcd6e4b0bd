"""Stores and sinks of each format. Their texts are model-written, from a few lists of words."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cpcore.elastic import fields
from cpcore.jobs import history, store_format
from cpcore.jobs.answers import Answers
from cpcore.jobs.doctor import examine
from cpcore.jobs.job_file import load_job
from cpcore.jobs.partitions import Partitions
from cpcore.jobs.registry import Registry
from cpcore.spec.errors import InputError
from cpcore.spec.times import Window
from tests.production.jobs import score, stored, train

SAVED = Path(__file__).parent.parent / "saved/jobs"
DAY = Window(*(datetime(2024, 1, day, tzinfo=UTC) for day in (1, 2)))


def restore(number, search, index, folder):
    shutil.copytree(SAVED / f"format-{number}", folder, dirs_exist_ok=True)
    saved, path = json.loads((folder / "index.json").read_text()), folder / "job.yaml"
    search.create(index, saved["documents"], saved["mapping"])
    path.write_text(path.read_text().replace("index: saved", f"index: {index}"))
    return load_job(path)


@pytest.mark.parametrize("number", range(1, max(store_format.FORMAT, fields.FORMAT) + 1))
def test_a_saved_job_opens_whole_and_goes_on(number, search, index, tmp_path):
    job = restore(number, search, index, tmp_path)
    assert store_format.read_format(job.folder) == number
    assert [each.error for each in examine(job, search.connect) if each.error] == []
    assert [each.documents for each in Partitions.of_intervals(job.folder).newest_first()] == [
        20,
        20,
    ]
    assert len(Answers(job.folder).all()) == 4 * (number > 1)
    earlier, first = stored(job).set_index("id")["label"], Registry(job.folder).live().version
    mine = search.sources(index)["0"]["cpcore"]["label"]
    [record] = score(job, DAY, connect=search.connect)
    assert (record.model, record.sink["corrected"], len(record.drawn)) == (first, 1, 10)
    assert stored(job).set_index("id")["label"].sort_index().equals(earlier.sort_index())
    assert search.sources(index)["0"]["cpcore"]["label"] == mine
    assert f"'cpcore_sink_format': '{fields.FORMAT}'" in str(search("GET", f"{index}/_mapping"))
    assert store_format.read_format(job.folder) == store_format.FORMAT
    train(job, connect=search.connect)
    assert [mine] in [each.labels for each in Answers(job.folder).all() if each.id == "0"]
    assert Registry(job.folder).roll_back("previous", "back").version == first


def test_a_newer_store_or_sink_is_refused_and_left_alone(search, index, tmp_path):
    job = restore(store_format.FORMAT, search, index, tmp_path)
    newer = {"text_digest": {"type": "keyword", "meta": {"cpcore_sink_format": "99"}}}
    search("PUT", f"{index}/_mapping", {"properties": {"cpcore": {"properties": newer}}})
    with pytest.raises(InputError, match="A newer cpcore wrote"):
        score(job, DAY, connect=search.connect)
    Path(job.folder, "format.json").write_text('{"cpcore_store_format": 99}')
    for task in (train, lambda job: score(job, DAY), lambda job: history.clear_old(job, DAY.end)):
        with pytest.raises(InputError, match="format 99, which is newer"):
            task(job)
