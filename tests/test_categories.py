import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from cpcore import Category, CpcoreError
from cpcore.categories.category import MAX_CATEGORIES, load_categories


def load(tmp_path, content, name="categories.yaml", encoding="utf-8"):
    (path := tmp_path / name).write_bytes(content.encode(encoding))
    return load_categories(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_has_one_name_a_line(tmp_path, encoding):
    found = load(tmp_path, " sports \r\n\r\ncafé: news\r\n", "names.txt", encoding)
    assert found == (Category("café: news"), Category("sports"))


def test_yaml_gives_every_field(tmp_path):
    content = """
    Categories:
      - ID: sci.space
        name: outer space
        aliases: space
        description: Spaceflight
        parent: science
        senses: [outer_space.n.01]
    """
    [category] = load(tmp_path, content)
    assert category == Category(
        "outer space", "sci.space", ("space",), "Spaceflight", "science", ("outer_space.n.01",)
    )


def test_yaml_is_recognised_under_any_file_name(tmp_path):
    assert load(tmp_path, "categories:\n- name: cars", "list.txt") == (Category("cars"),)


def test_names_that_look_like_other_types_stay_text(tmp_path):
    found = load(tmp_path, "- no\n- 007\n- {name: 2024-01-01}\n- NA")
    assert [category.id for category in found] == ["007", "2024-01-01", "NA", "no"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "list is empty"),
        ("categories: []", "list is empty"),
        ("- cars\n- name:", "Category 2 has an empty name"),
        ("- '???'", "empty name"),
        ("- Cars\n- boats\n- cars", "Categories 1 and 3 have the duplicate name"),
        ("- {id: a, name: cars}\n- {id: a, name: boats}", "duplicate id 'a'"),
        ("- name: cars\n  name: boats", "given twice"),
        ("- {name: cars, alias: autos}", "unknown key 'alias'"),
        ("- name: [cars, boats]", "Give plain text"),
        ("- [cars", "not valid YAML"),
        ("name: cars", "holds no list"),
        ("- !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(CpcoreError, match=message):
        load(tmp_path, content)


def test_too_many_categories_are_refused():
    with pytest.raises(CpcoreError, match="limit"):
        load_categories([f"name {number}" for number in range(MAX_CATEGORIES + 1)])


@given(st.sets(st.from_regex(r"[a-z0-9é][a-z0-9:#&'\-]{0,8}", fullmatch=True), min_size=1))
def test_any_names_survive_yaml(tmp_path_factory, names):
    content = yaml.safe_dump({"categories": [{"name": name} for name in names]})
    found = load(tmp_path_factory.mktemp("names"), content)
    assert [category.name for category in found] == sorted(names)
