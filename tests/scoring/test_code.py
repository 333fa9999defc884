"""Score code gives the product's scores, in each engine that is present."""

import csv
import re
import subprocess
import sys
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from tests.campaigns import campaign, project_of
from tests.scoring.data_step import Aborted, run_data_step, tokens
from tests.scoring.graphs import random_trees
from uplift_engine.data.dataset import value_key
from uplift_engine.data.readers.read import read
from uplift_engine.messages import UpliftError
from uplift_engine.scoring import graph
from uplift_engine.scoring.code.write import DIALECTS, graph_code, score_code
from uplift_engine.scoring.evaluate import evaluate

AWKWARD = ["o'brien", 'say "hi"', "a`b", "back\\slash\\", "x'); drop table t; --", "*/ /* %put &x;", "${env:HOME}"]
AWKWARD += ["100%s {0}", "Ünï çode 日本", "é'\"\\&x;%y 😀"]
NAN, INF = float("nan"), float("inf")


def agrees(engine, root, table, **settings):
    language, run = engine
    table = table.append_column("key's", pa.array(range(len(table))))
    code = graph_code(root, language, **{"id": "key's"} | settings)
    assert code.isascii()
    found = run(code, table)
    scores = np.array(found["uplift"], float)[np.argsort(found["key's"])]
    expected = evaluate([root], read(table, like=graph.columns_of(root)))[0]
    np.testing.assert_allclose(scores, expected, rtol=0, atol=1e-9)
    return found


def category(column, values):
    known = {value_key(value): place + 1.0 for place, value in enumerate(values)}
    return graph.Category(column=column, values=known, other=-1.0, missing=-2.0)


def test_every_node_agrees_on_thresholds_and_missing_values(engine):
    random = np.random.default_rng(1)
    limits = [-2.5, 0.0, 0.1, 1 / 3, 0.1 + 0.2, 1e-7, 7.0, 123456789.125]
    values = [*limits, *np.nextafter(limits[2:], INF).tolist(), None, NAN, INF, -INF, -999.0]
    table = pa.table({name: [values[i] for i in random.integers(len(values), size=400)] for name in "abc"})
    a, b, c = (graph.Number(column=name, missing_codes=(-999,), fill=0.1) for name in "abc")
    blank = graph.Missing(column="a", missing_codes=(-999,))
    small = [graph.clipped(node, -3, 8) for node in (a, b)]
    line = graph.Linear(inputs=(*small, blank), weights=np.array([0.3, -0.2, 1]), squares=np.array([0.1, 0, 0]))
    parts = [
        random_trees([a, b, c, blank], [*limits, INF, -INF], 20, 4, random),
        random_trees([a, b, c], [7.0] * 30 + [123456789.125] * 200 + limits, 2, 120, random, chain=True),
        graph.logistic(line) * graph.Link(inputs=(-1 * c,), function="exp", low=-2000, high=2),
        small[0] / (graph.logistic(line) + 1),
        graph.Lookup(inputs=(b,), breaks=np.array([-INF, *sorted(limits), INF]), values=random.normal(size=11)),
        graph.Lookup(inputs=(c,), breaks=np.array([-1, 0.2, 9]), values=np.array([-1, 2, -3.0]), smooth=True),
        graph.constant(0.25),
    ]
    agrees(engine, graph.weighted_sum(parts, random.normal(size=len(parts)), -1), table)


def test_a_computed_score_on_a_break_stays_in_its_step(engine):
    random = np.random.default_rng(2)
    table = pa.table({"a": random.normal(size=60), "b": random.normal(size=60)})
    inputs = [graph.Number(column=name) for name in "ab"]
    score = graph.logistic(random_trees(inputs, random.normal(size=50), 30, 3, random))
    breaks = np.unique(evaluate([score], read(table)))
    agrees(engine, graph.Lookup(inputs=(score,), breaks=breaks, values=np.arange(len(breaks) + 1.0)), table)


def test_categories_match_however_they_are_stored(engine):
    known = ["North", "ÉCOLE", "ΟΔΟΣ", "İzmir", "Straße", "007", "1", "2.5", "two\nlines", "NA", "long " * 80 + "x"]
    known += ["ａｂ", "voilà"]
    written = [
        *known,
        " NORTH  ",
        "\tnorth\r\n",
        "école",
        "e\u0301cole",
        "οδος",
        "7",
        "1.0",
        "01",
        "",
        " ",
        None,
        "new",
    ]
    written += ["\u00a0North\u3000", "İZMİR", "İZMIR", "ＡＢ", "VOILÀ ", "\\303\\211cole"]
    size = len(written)
    columns = {
        "text": written,
        "whole": pa.array(([1, 7, None, 20_000_000, 0] * size)[:size]),
        "double": pa.array(([1.0, 2.5, NAN, None, 2e7, 0.0, 3.0, -4.0] * size)[:size]),
        "fixed": pa.array(
            ([Decimal("1.00"), Decimal("20000.00"), Decimal(0), None] * size)[:size], pa.decimal128(9, 2)
        ),
        "flag": pa.array(([True, False, None] * size)[:size]),
    }
    nodes = [category(name, [*known, 20_000_000, 20_000, 0, -4, True]) for name in columns]
    agrees(engine, graph.weighted_sum(nodes, 20.0 ** np.arange(len(nodes))), pa.table(columns))


def test_numbers_and_dates_match_however_they_are_stored(engine):
    columns = {
        "single": pa.array([1.1, 1.2, None, 0.5], pa.float32()),
        "fixed": pa.array([Decimal("1.10"), Decimal("1.11"), None, Decimal(-3)], pa.decimal128(9, 2)),
        "whole": [1, 2, None, -3],
        "day": [date(2026, 3, 31), date(1959, 12, 31), None, date(9999, 12, 31)],
        "moment": [datetime(2026, 3, 31, 23, 59), datetime(1969, 12, 31, 12), None, datetime(1950, 1, 1, 1)],
    }
    if engine[0] in ("python", "sas"):  # neither has 4-byte numbers
        del columns["single"]
    nodes = [graph.Number(column=name, date=name in ("day", "moment"), fill=9) for name in columns]
    steps = [graph.Lookup(inputs=(node,), breaks=np.array([1.1]), values=np.array([0, 1.0])) for node in nodes]
    agrees(engine, graph.weighted_sum(nodes + steps, np.ones(2 * len(nodes))), pa.table(columns))


@pytest.mark.parametrize("key", ["key's", None])
def test_names_and_values_stay_data(engine, key):
    names = [*AWKWARD, "select", "a.b"]
    table = pa.table({name: np.roll([*AWKWARD, "other"], place).tolist() for place, name in enumerate(names)})
    root = graph.weighted_sum([category(name, AWKWARD) for name in names], np.arange(1, len(names) + 1))
    found = agrees(engine, root, table, id=key, heading=[*AWKWARD, "one\ntwo", "coding: nonsense"])
    if key is None:
        assert found.keys() == {*names, "key's", "uplift"}
        assert sorted(found[names[0]]) == sorted(table[0].to_pylist())
    elif engine[0] not in ("python", "sas"):
        assert list(found) == [key, "uplift"]


def test_a_time_of_day_is_one_category_however_it_is_stored(engine):
    times = [time(18), time(9), time(0), time(9, 30, 15, 500_000), time(13), None]
    texts = ["18:00:00.000", "9:00:00", "00:00:00", " 09:00:00.000000 ", "13:00:00", None]
    table = pa.table({"slot": pa.array(times, pa.time64("us")), "written": texts})
    known = ["18:00:00", "09:00:00", "00:00:00", "09:30:15.500000"]
    found = agrees(engine, category("slot", known) + 10 * category("written", known), table)
    assert sorted(found["uplift"]) == [-22, -11, 11, 22, 24, 33]


def test_times_and_dates_that_a_file_spelled_match_the_engines_own_types(engine):
    language, run = engine
    columns = {
        "slot": pa.array([time(18), time(0, 30), time(6)], pa.time64("us")),
        "day": [date(2026, 3, 31), date(2026, 4, 1), None],
        "moment": [datetime(2026, 3, 31), datetime(2026, 3, 31, 18), datetime(2026, 3, 31, 19)],
    }
    days = ["2026-03-31", "2026-03-31 18:00:00"]
    root = category("slot", ["18:00", "12:30 AM"]) + 10 * category("day", days) + 100 * category("moment", days)
    assert run(graph_code(root, language), pa.table(columns))["uplift"] == [111, 192, -121]


def test_the_id_and_the_table_may_have_accents(engine):
    language, run = engine
    code = graph_code(graph.Number(column="âge"), language, id="n° client", table="clientèle")
    assert code.isascii()
    named = {} if language in ("python", "sas") else {"name": "clientèle"}
    found = run(code, pa.table({"n° client": ["a", "b"], "âge": [30, 40]}), **named)
    assert (found["n° client"], found["uplift"]) == (["a", "b"], [30, 40])


def test_the_code_of_a_label_that_the_model_does_not_know_is_not_written():
    codes = {"title": {"1": "Mr", "48151": "Archbishop"}}
    for language in DIALECTS:
        assert "48151" not in graph_code(category("title", ["Mr"]), language, codes=codes)


def test_stored_codes_score_as_their_labels(engine):
    language, run = engine
    code = graph_code(category("sex", ["Male", "Female"]), language, codes={"sex": {"1": "Male", "2": "Female"}})
    assert run(code, pa.table({"sex": [2.0, 1.0, 3.0, None]}))["uplift"] == [2, 1, -1, -2]


def test_a_model_without_variables_gives_everyone_one_score(engine):
    assert agrees(engine, graph.constant(-0.5), pa.table({"a": [1, 2]}))["uplift"] == [-0.5, -0.5]


@pytest.mark.long
def test_a_model_wider_than_postgresql_allows_a_select(engine):
    random = np.random.default_rng(3)
    table = pa.table({f"c{n}": random.integers(100, size=20) for n in range(20)})
    nodes = [graph.Category(column=name, values={str(n): 1.0}) for name in table.column_names for n in range(90)]
    agrees(engine, graph.weighted_sum(nodes, random.normal(size=len(nodes))), table)


@pytest.mark.long
def test_a_blend_of_large_forests(engine):
    random = np.random.default_rng(4)
    table = pa.table({f"x{n}": random.normal(size=2000).round(1) for n in range(60)})
    inputs, limits = [graph.Number(column=name) for name in table.column_names], np.arange(-10, 10) / 10
    forest, boosted = random_trees(inputs, limits, 100, 8, random), random_trees(inputs, limits, 500, 3, random)
    agrees(engine, forest + graph.logistic(boosted) + graph.weighted_sum(inputs, random.normal(size=60)), table)


def test_the_python_code_scores_a_file_with_the_standard_library_alone(tmp_path):
    root = category("région", ["é"]) + graph.Number(column="age", fill=40)
    (tmp_path / "model.py").write_text(graph_code(root, "python", id="id"), encoding="utf-8")
    (tmp_path / "new.csv").write_text("id,age,région\n007,30,É\n008,NA,\n", encoding="utf-8-sig")
    done = subprocess.run([sys.executable, "-IS", "model.py", "new.csv"], cwd=tmp_path, capture_output=True, check=True)
    assert list(csv.reader(done.stdout.decode().split())) == [["id", "uplift"], ["007", "31.0"], ["008", "38.0"]]


def test_the_python_code_reads_a_file_in_the_encoding_that_is_named(tmp_path):
    (tmp_path / "model.py").write_text(graph_code(category("région", ["é"]), "python"), encoding="ascii")
    (tmp_path / "new.csv").write_text("région\nÉ\n", encoding="cp1252")
    command = [sys.executable, "-IS", "model.py", "new.csv", "cp1252"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.split() == [b"row,uplift", b"1,1.0"]


def test_sas_code_stops_where_a_check_row_differs():
    code = graph_code(graph.Number(column="a", fill=2) * 0.125, "sas")
    with pytest.raises(Aborted, match=r"Check row 1 should score 0\.25"):
        run_data_step(code.replace("0.125 *", "0.126 *"), pa.table({"a": [1.0]}))


def test_sas_code_has_short_lines_and_no_macro_trigger_outside_single_quotes():
    code = graph_code(category("&a %b", [*AWKWARD, "x" * 900, "😀" * 200]), "sas", heading=AWKWARD * 9)
    assert max(len(line.encode()) for line in code.splitlines()) <= 256
    assert all(token.startswith("'") for token in tokens(code) if set(token) & set('&%"'))
    assert not any(set(comment) & set("&%'\";") for comment in re.findall(r"^/\*.*", code, re.MULTILINE))
    assert "options validvarname=any" in code


def test_a_name_too_long_for_sas_is_refused_by_name():
    with pytest.raises(UpliftError, match="x" * 33):
        graph_code(graph.Number(column="x" * 33), "sas")


@pytest.mark.parametrize("language", list(DIALECTS))
def test_neighbours_have_no_score_code(language):
    one = np.ones(1)
    parts = {"offset": one, "scale": one, "points": np.ones((1, 1)), "values": one, "weights": one, "k": 1}
    with pytest.raises(UpliftError, match="customers' rows"):
        graph_code(graph.Neighbours(inputs=(graph.Number(column="a"),), **parts), language)


def test_the_sales_of_one_customer_with_many_rows_are_not_in_the_code():
    frame = campaign(2000, lift=0.4).assign(key=[f"K{number}" for number in range(2000)])
    buyer = frame.index[(frame.bought == 1) & (frame.group == "offer")][0]
    frame.loc[buyer, "spend"] = 7654321.987
    frame = frame.loc[[*frame.index, *[buyer] * 12]].reset_index(drop=True)
    settings = {"validation.method": "none", "roles.row": "customer"}
    project = project_of(frame, "two-part@sales", sales="spend", id="key", settings=settings)
    (model,) = project.build()
    assert "7654321" not in score_code(project, model, "python")
