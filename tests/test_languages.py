"""Other languages and other encoders. The sentences here are model-written."""

import pickle
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

from cpcore import CpcoreError, NameClassifier
from cpcore.neural.encoder import Encoder, load_encoder
from cpcore.neural.files import MINILM, MULTILINGUAL, download, find_encoder
from cpcore.neural.runtimes import load_tokenizer
from cpcore.text.arrays import unit_rows
from cpcore.text.languages import language_code
from cpcore.text.tokens import split_words
from tests.conftest import CATEGORIES, run
from tests.test_judge import in_pytorch

GERMAN = [
    "Die Mannschaften spielten gestern Fußball vor vollen Rängen.",
    "Die Regierungen verhandeln weiter über das neue Wahlgesetz.",
]
POLISH = [
    "Drużyna wygrała wczoraj mecz piłki nożnej na własnym stadionie.",
    "Rząd zapowiedział nowe wybory do parlamentu w przyszłym roku.",
]
CHINESE = ["球队昨晚赢得了足球比赛的冠军。", "政府宣布将在明年举行议会选举。"]


@pytest.mark.parametrize(
    ("texts", "language"), [(GERMAN, "German"), (POLISH, "Polish"), (CHINESE, "Chinese")]
)
def test_another_language_is_recognised_and_needs_no_option(tmp_path, monkeypatch, texts, language):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    monkeypatch.setattr("cpcore.pipeline.stages.judging.load_judge", None)
    pd.DataFrame({"text": texts}).to_csv(path := tmp_path / "in.csv")
    (names := tmp_path / "names.txt").write_text("sports\npolitics\n")
    outcome = run(path, tmp_path / "out", categories=names)
    assert f"The texts are in {language}, so the multilingual" in outcome.out
    model = NameClassifier.load(tmp_path / "out/model")
    assert model.predict(texts).tolist() == ["sports", "politics"]


@pytest.mark.parametrize("preset", ["lexical", "paper"])
def test_a_recognised_language_gives_its_stems_to_the_presets_with_no_encoder(preset):
    with pytest.warns(UserWarning, match="The texts are in German. "):
        model = NameClassifier(["Mannschaft", "Regierung"], preset=preset).fit(GERMAN)
    assert model.predict(GERMAN).tolist() == ["Mannschaft", "Regierung"]


def test_a_minority_in_another_language_is_neither_learned_nor_labelled(frame, models):
    german = [f"{GERMAN[number % 2]} Nummer {number}." for number in range(100)]
    model = NameClassifier(CATEGORIES, preset="lexical").fit([*frame["text"], *german])
    assert set(model.predict(german)) == {""}
    assert model.model_.about.foreign == len(german)
    assert model.classify(frame).equals(models["lexical"].classify(frame))


def test_the_user_can_insist_on_english():
    model = NameClassifier(["Fußball", "Wahlgesetz"], preset="lexical", language="en").fit(GERMAN)
    assert model.predict(GERMAN).tolist() == ["Fußball", "Wahlgesetz"]


@pytest.mark.parametrize(
    ("language", "texts", "names"),
    [("German", GERMAN, ["Mannschaft", "Regierung"]), ("zh", CHINESE, ["足球", "议会选举"])],
)
def test_names_in_the_corpus_language_need_no_encoder(tmp_path, language, texts, names):
    NameClassifier(names, preset="lexical", language=language).fit(texts).save(tmp_path)
    model = pickle.loads(pickle.dumps(NameClassifier.load(tmp_path)))
    assert model.predict(texts).tolist() == names


def test_languages_are_named_in_any_way():
    assert {language_code(each) for each in ("de", "DE", "de-AT", "de_CH", " German")} == {"de"}
    with pytest.raises(CpcoreError, match="Unknown language 'dee'"):
        language_code("dee")


def test_scripts_with_no_spaces_are_cut_into_pairs():
    assert split_words("用iPhone看足球, 好") == ["用", "iphone", "看足", "足球", "好"]


@pytest.mark.parametrize("names", [["sports", "politics"], ["体育", "Politik"]])
@pytest.mark.parametrize(("language", "texts"), [("de", GERMAN), ("zh", CHINESE), (None, CHINESE)])
def test_a_multilingual_encoder_reads_names_and_texts_in_any_language(names, language, texts):
    model = NameClassifier(names, encoder=MULTILINGUAL.repository, language=language).fit(texts)
    assert model.predict(texts).tolist() == names


@pytest.mark.usefixtures("encoders")
def test_a_sentence_transformers_model_gives_each_text_the_same_vector_in_any_batch(frame):
    encoder = load_encoder(find_encoder("sentence-transformers/all-MiniLM-L6-v2"))
    texts = frame["text"][:12].tolist()
    together = encoder.encode(texts)
    assert (together[3] == encoder.encode(texts[3:4])[0]).all()
    # It is the default encoder before quantisation.
    assert (together * load_encoder(MINILM).encode(texts)).sum(axis=1).min() > 0.9


@pytest.mark.usefixtures("encoders")
def test_the_multilingual_graph_agrees_with_pytorch_and_is_the_same_in_any_batch():
    texts, folder = [*GERMAN, *POLISH, *CHINESE], download(MULTILINGUAL)
    together = np.array(load_encoder(MULTILINGUAL).run(texts))
    assert (together[2] == load_encoder(MULTILINGUAL).run(texts[2:3])[0]).all()
    tokenizer = load_tokenizer(folder, MULTILINGUAL.max_tokens)
    reference = in_pytorch("AutoModel", MULTILINGUAL)
    exact = [reference(tokenizer.encode(text).ids)[0].mean(axis=0) for text in texts]
    assert (unit_rows(together) * unit_rows(np.array(exact))).sum(axis=1).min() > 0.99


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(CpcoreError, match=r"pip install 'cpcore\[sentence-transformers\]'"):
        Encoder(find_encoder("sentence-transformers/all-MiniLM-L6-v2"))


def test_an_encoder_in_a_folder_is_held_to_its_weights(tmp_path):
    shutil.copytree(download(MINILM), folder := tmp_path / "encoder")
    texts = ["The keeper saved a penalty.", "Shares fell again."]
    NameClassifier(["sport", "economy"], encoder=folder).fit(texts).save(tmp_path / "model")
    assert NameClassifier.load(tmp_path / "model").predict(texts).tolist() == ["sport", "economy"]
    spec = find_encoder(str(folder))
    (folder / spec.weights).write_bytes(b"other weights")
    with pytest.raises(CpcoreError, match="damaged or changed"):
        Encoder(spec)
    with pytest.raises(CpcoreError, match="as a sentence encoder"):
        Encoder(find_encoder(str(folder)))
    shutil.rmtree(folder / "onnx")
    with pytest.raises(CpcoreError, match="Put it back"):
        Encoder(spec)
    with pytest.raises(CpcoreError, match="has none of"):
        find_encoder(str(folder))
    with pytest.raises(CpcoreError, match="does not exist"):
        find_encoder(str(tmp_path / "nowhere"))
