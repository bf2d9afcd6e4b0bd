"""Labels that people correct in an index reach the store, and the next training."""

import shutil

import pytest

from cpcore.jobs import training
from cpcore.jobs.answers import Answers
from cpcore.pipeline.work import read_plan
from tests.conftest import cpcore
from tests.production.jobs import FIRST, SECOND, dated, make_job, relabel, score, stored, train


@pytest.fixture(scope="module")
def trained(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrected")
    dated(frame).to_parquet(folder / "documents.parquet")
    train(make_job(folder))
    return folder


@pytest.fixture
def site(trained, frame, search, index, tmp_path):
    """An alias before one index, whose documents also have a `key`."""
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    rows = dated(frame)[:400].assign(Key=lambda own: "k-" + own["id"]).set_index("id")
    search.create(f"{index}-1", rows.to_dict("index"))
    search("PUT", f"{index}-1/_alias/{index}")
    return tmp_path


def taught(job, connect):
    examples = read_plan(training.start(job, connect)[0])["examples"]
    assert not any(audited for *_, audited in examples)
    return sorted(tuple(topics) for _, topics, *_ in examples)


@pytest.mark.parametrize("kind", ["in place", "own index", "id field", "files"])
def test_corrections_are_kept_and_teach_until_taken_back(site, server, search, index, kind):
    def connect(_name):
        return server

    source = {"connection": "a", "index": index} | ({"id": "key"} if kind == "id field" else {})
    target = f"{index}-1" if kind == "in place" else f"labels-{index}"
    sink = {} if kind == "in place" else {"connection": "a", "index": target}
    job = make_job(site, sink=sink, **({} if kind == "files" else {"source": source}))
    score(job, FIRST, connect=connect)
    labels = {
        id_: each.get("cpcore", {}).get("label") for id_, each in search.sources(target).items()
    }
    ids = [id_ for id_, label in labels.items() if label == "animal"]
    edits = [
        {"label": "Plant"},
        {"label": None},
        {"labels": ["food", "plant"]},
        {"corrected": True},
    ]
    for id_, edit in zip(ids, [*edits, {"label": "a slip"}], strict=False):
        search.edit(target, id_.replace("/", "%2F"), {"cpcore": edit})
    assert taught(job, connect) == [(), ("animal",), ("food", "plant"), ("plant",)]
    assert len(Answers(job.folder).all()) == 5
    search("DELETE", f"{target}/_doc/{ids[0].replace('/', '%2F')}?refresh=true")
    search.edit(target, ids[1].replace("/", "%2F"), {"cpcore": None})
    assert taught(job, connect) == [("animal",), ("food", "plant"), ("plant",)]


def test_an_edit_of_labels_alone_is_still_known_after_another_model(site, search, index):
    job = make_job(site, source={"connection": "a", "index": index}, sink={})
    score(job, FIRST, connect=search.connect)
    id_ = stored(job).query("label == 'animal'")["id"].iloc[0].partition("/")[2]
    search.edit(
        index, id_, {"cpcore": {"labels": ["food"]}, "text": "a tall tree with green leaves"}
    )
    score(job, FIRST, connect=search.connect)
    assert search.sources(index)[id_]["cpcore"]["predicted"] == ["plant"]
    assert taught(job, search.connect) == [("food",)]


def move_alias(search, index, changes=None):
    sources = {id_: each | (changes or {}) for id_, each in search.sources(f"{index}-1").items()}
    search.create(f"{index}-2", sources)
    search("DELETE", f"{index}-1")
    search("PUT", f"{index}-2/_alias/{index}")


@pytest.mark.parametrize("named", ["the alias", "the index, which becomes an alias"])
def test_ids_and_corrections_outlive_a_reindex(site, server, search, index, named):
    def connect(_name):
        return server

    name, own = index if named == "the alias" else f"{index}-1", f"labels-{index}"
    job = make_job(site, source={"connection": "a", "index": name}, sink={"index": own})
    score(job, FIRST, connect=connect)
    earlier = stored(job)["id"].tolist()
    search.edit(own, earlier[0].replace("/", "%2F"), {"cpcore": {"label": "food"}})
    move_alias(search, index)
    search("PUT", f"{index}-2/_alias/{name}")
    assert [each.name for each in score(job, FIRST, SECOND, connect=connect)] == [SECOND.name]
    assert score(job, FIRST, connect=connect)[0].sink == {
        "unchanged": len(earlier) - 1,
        "corrected": 1,
    }
    assert taught(job, connect) == [("food",)]
    relabel(job, connect)
    assert len(search.hits(own)) == 400


def test_other_documents_under_the_same_ids_get_ids_of_their_own(site, search, index):
    job = make_job(site, source={"connection": "a", "index": index})
    score(job, FIRST, connect=search.connect)
    move_alias(search, index, {"text": "another text"})
    score(job, FIRST, connect=search.connect)
    assert stored(job)["id"].str.startswith(f"{index}-2/").all()


def test_the_command_line_keeps_a_sinks_ids_after_a_reindex(site, proxy, search, index, runs):
    sink = ["--sink", proxy.cli_url(own := f"labels-{index}"), "--out", site / "out.parquet"]
    command = ["predict", runs["lexical"] / "model", proxy.cli_url(index), *sink]
    assert "400 written" in cpcore(*command).out
    search.hits(own)
    move_alias(search, index)
    assert "400 unchanged" in cpcore(*command).out
