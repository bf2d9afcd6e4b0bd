"""Bring the tables of a model in an earlier format up to the current one."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import asdict

import pyarrow as pa

from cpcore.model.accuracy import Accuracy
from cpcore.model.answers import ANSWERS
from cpcore.model.student import Linear
from cpcore.text.arrays import Tables, rows_from_arrow

# Format 1 did not record its catch-alls. It knew them by these names.
_CATCH_ALL_IN_1 = re.compile(
    r"(all )?others?( (topics?|categor(y|ies)|issues?|misc|unknown))?|misc(ellaneous)?( other)?"
    r"|none( of (these|the above))?|unknown|un(categori[sz]ed|classified)|out of scope|off topic"
    r"|(every|some|any)thing else|not applicable"
    r"|sonstige[sr]?|andere[s]?|autres?|divers|otr[oa]s?|outr[oa]s?|altro|overige?|其他|その他"
)


def _from_1(tables: Tables) -> Tables:
    about = json.loads(tables["about"]["json"][0].as_py())
    about["named_as_catch_alls"] = [
        each["id"]
        for each in about["categories"]
        if _CATCH_ALL_IN_1.fullmatch(" ".join(re.findall(r"[^\W_]+", each["name"].casefold())))
    ]
    if (guess := about["accuracy"]) is not None:
        # That learner's guess ran high, often by far.
        about["accuracy"] = asdict(Accuracy(guess, max(guess - 0.35, 0), guess, 0, "estimated"))
    if "answers" in tables:
        unknown = {"one_of": False, "by_person": True, "out_of_fold": {"audited": 0}}
        rows = [row | unknown for row in tables["answers"].to_pylist()]
        tables = tables | {"answers": pa.Table.from_pylist(rows, ANSWERS)}
    tables = tables | {"about": pa.table({"json": [json.dumps(about)]})}
    for name in tables.keys() & {"student_terms", "student_head", "student_familiar"}:
        by_output = tables[name]
        weights, bias = rows_from_arrow(by_output["weights"]).T, by_output["bias"].to_numpy()
        tables[name] = Linear(weights, bias).to_table()
    if "student_gate" in tables:
        tables["student_gate"] = tables["student_gate"].append_column("rare_above", [[math.inf]])
    return tables


# Each takes its format to the next.
MIGRATIONS: dict[int, Callable[[Tables], Tables]] = {1: _from_1}
