"""Score code gives the product's scores whatever the encoding of the client, the database or the SAS session."""

from datetime import time
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from tests.scoring.data_step import Aborted, run_data_step
from tests.scoring.engines import postgres
from uplift_engine import build
from uplift_engine.scoring import graph
from uplift_engine.scoring.code import score_code, write_code
from uplift_engine.scoring.code.write import DIALECTS, graph_code
from uplift_engine.scoring.score import score_table

# No regional encoding holds all of these, so a model always knows letters that the engine cannot spell.
KNOWN = ["münchen", "évry", "gdańsk", "cœur", "東京", "berlin", "voilà"]
WRITTEN = ["München", "MÜNCHEN\u00a0", "ÉVRY", "GDAŃSK", "Gda?sk", "CŒUR", "東京", "BERLIN", "VOILÀ", "Köln", None]
SCORES = [1, 1, 2, 3, -1, 4, 5, 6, 7, -1, -2]


def holds(codec, text):
    return text is None or text.encode(codec, "replace").decode(codec) == text


def check(language, run, codec):
    """Score every value that the encoding can hold."""
    column = "cité" if holds(codec, "cité") else "都市"
    root = graph.Category(column=column, values={key: at for at, key in enumerate(KNOWN, 1)}, other=-1, missing=-2)
    rows = [row for row, text in enumerate(WRITTEN) if holds(codec, text)]
    table = pa.table({"id": rows, column: [WRITTEN[row] for row in rows]})
    found = run(graph_code(root, language, id="id", heading=["Offer: Été"]), table)
    assert dict(zip(found["id"], found["uplift"], strict=True)) == {row: SCORES[row] for row in rows}


@pytest.mark.long
@pytest.mark.parametrize(
    ("database", "client"),
    [  # PostgreSQL itself lets no client of one regional encoding connect to a database of another
        ("UTF8", "WIN1252"),
        ("UTF8", "LATIN1"),
        ("WIN1252", "WIN1252"),
        ("WIN1252", "UTF8"),
        ("LATIN1", "LATIN1"),
        ("LATIN1", "UTF8"),
        ("WIN1250", "WIN1250"),
    ],
)
def test_postgresql_in_any_encoding_with_any_client(database, client):
    with postgres(f"ENCODING '{database}'", client) as run:
        check("postgres", run, database.replace("WIN", "cp"))


@pytest.mark.long
def test_postgresql_where_a_capital_i_has_no_dot_when_lowered():
    with postgres("ENCODING 'UTF8' LOCALE_PROVIDER icu ICU_LOCALE 'tr'") as run:
        check("postgres", run, "utf-8")


@pytest.mark.parametrize(
    ("encoding", "codec"), [("utf-8", "utf-8"), ("wlatin1", "cp1252"), ("wlatin2", "cp1250"), ("shift-jis", "cp932")]
)
def test_sas_in_any_session_encoding(encoding, codec):
    check("sas", partial(run_data_step, encoding=encoding), codec)


def test_a_sas_session_in_plain_ascii_scores_plain_values_and_stops_at_others():
    def scores(key):
        code = graph_code(graph.Category(column="city", values={key: 1}), "sas")
        return run_data_step(code, pa.table({"city": ["Berlin"]}), "us-ascii")["uplift"]

    assert scores("berlin") == [1]
    with pytest.raises(Aborted, match="cannot turn text into UTF-8"):
        scores("köln")


@pytest.fixture(scope="module")
def from_sas(tmp_path_factory):
    """A project from a SAS transport file, in which a city with an accent and a time of day move the uplift."""
    random = np.random.default_rng(0)
    size = 3000
    frame = pd.DataFrame({"id": [f"C{number}" for number in range(size)]})
    frame["grp"] = random.choice(["Été", "control"], size)
    frame["city"] = random.choice(["München", "Köln", "Berlin", "Évry"], size)
    frame["slot"] = random.choice([9, 13, 18], size) * 3600.0
    uplift = 0.25 * (frame.city == "München") + 0.25 * (frame.slot == 18 * 3600)
    frame["resp"] = (random.random(size) < 0.15 + uplift * (frame.grp != "control")).astype(int)
    path = tmp_path_factory.mktemp("private folder") / "campaign.xpt"
    pyreadstat.write_xport(frame, path, variable_format={"slot": "TIME8."}, file_format_version=8)
    return build(path, group="grp", control="control", response="resp", id="id", models=["interaction"])


def test_accents_and_times_from_a_sas_file_get_the_lists_scores(engine, from_sas):
    language, run = engine
    cities = ["München", "Köln", "Berlin", "Évry"] * 3
    slots = pa.array([time(9), time(13), time(18)] * 4, pa.time64("us"))
    table = pa.table({"id": [f"N{number:02}" for number in range(12)], "city": cities, "slot": slots})
    found = run(score_code(from_sas, from_sas.model(), language), table)
    scores = np.array(found["uplift"])[np.argsort(found["id"])]
    assert scores == pytest.approx(score_table(from_sas, table).uplift.to_numpy(), abs=1e-9)
    assert len(set(scores)) == 12


@pytest.mark.parametrize("language", list(DIALECTS))
def test_the_file_is_ascii_and_names_no_folder(from_sas, language, tmp_path):
    write_code(from_sas, from_sas.model(), language, tmp_path / "code")
    code = (tmp_path / "code").read_bytes()
    assert code.isascii()
    assert b"Offer: <U+00C9>t<U+00E9>." in code
    assert b"private folder" not in code
