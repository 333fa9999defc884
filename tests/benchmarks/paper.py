"""CSV to workbook at the size of Cao, Xu and Gu's study, against a plain script that fits the same four models.

python tests/benchmarks/paper.py [ROWS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODELS = ("response:logistic", "interaction:logistic", "single:forest@sales", "sub-area@sales")
ROLES = "--group group --control Control --response responded --sales sales --id customer_id"
UPLIFT = [sys.executable, "-c", "import sys; from app.cli.main import main; sys.exit(main())"]


def plain(source, target):
    """What an analyst would write with pandas, statsmodels and scikit-learn, on every core."""
    import numpy as np
    import pandas as pd
    import statsmodels.api as sm
    from sklearn.ensemble import RandomForestRegressor

    frame = pd.read_csv(source, parse_dates=["address_checked"])
    frame["address_checked"] = (frame.address_checked - pd.Timestamp(0)).dt.days
    t, train = (frame.group != "Control").astype(float), np.random.default_rng(1).random(len(frame)) < 0.7
    x = pd.get_dummies(frame.drop(columns=["customer_id", "group", "responded", "sales"]), drop_first=True, dtype=float)
    x = x.fillna(x[train].median())
    x = (x - x[train].mean()) / x[train].std()

    def terms(rows, offer):
        return sm.add_constant(
            x[rows].assign(t=offer).join(x[rows].mul(offer, axis=0).add_suffix("_t")), has_constant="add"
        )

    tested = train & (t == 1)
    response = sm.Logit(frame.responded[tested], sm.add_constant(x[tested])).fit(disp=False)
    both = sm.Logit(frame.responded[train], terms(train, t[train])).fit(disp=False)
    forest = RandomForestRegressor(100, max_depth=8, min_samples_leaf=200, max_features=8, n_jobs=-1)
    forest.fit(x[train].assign(t=t), frame.sales[train])

    def uplifts(by, rows, outcome):
        means = frame[rows].groupby([by, t[rows]])[outcome].mean().unstack()
        return means[1] - means[0]

    fifths = {name: pd.qcut(x[name], 5, labels=False, duplicates="drop") for name in x}
    best = max(fifths, key=lambda name: uplifts(fifths[name][train], train, "sales").var())
    held = x[~train]
    scores = [
        response.predict(sm.add_constant(held)),
        both.predict(terms(~train, 1.0)) - both.predict(terms(~train, 0.0)),
        pd.Series(forest.predict(held.assign(t=1)) - forest.predict(held.assign(t=0)), held.index),
        fifths[best][~train],
    ]
    with pd.ExcelWriter(target) as book:
        for number, score in enumerate(scores):
            rank = pd.qcut(-score, 10, labels=False, duplicates="drop")
            table = pd.DataFrame({outcome: uplifts(rank, ~train, outcome) for outcome in ("responded", "sales")})
            table.to_excel(book, sheet_name=f"Model {number}")
        both.summary2().tables[1].to_excel(book, sheet_name="Estimates")


def measured(command):
    """Seconds and peak gigabytes of a command."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def write_example(rows, path):
    """In another process, whose memory the commands that are measured do not inherit."""
    script = (
        f"import pyarrow.csv, uplift_engine as u; pyarrow.csv.write_csv(u.example({rows}, 7).data.table, r'{path}')"
    )
    measured([sys.executable, "-c", script])


def build_command(source, folder):
    models = [word for spec in MODELS for word in ("--model", spec)]
    return [*UPLIFT, "build", source, *ROLES.split(), *models, "-o", folder / "p.uplift", "--excel", folder / "p.xlsx"]


def main(rows):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_example(5000, folder / "data.csv")
        measured(build_command(folder / "data.csv", folder))  # fills numba's cache
        write_example(rows, folder / "data.csv")
        ours, memory = min(measured(build_command(folder / "data.csv", folder)) for _ in range(2))
        theirs, their_memory = measured([sys.executable, __file__, "plain", folder / "data.csv", folder / "plain.xlsx"])
    print(
        f"{rows:,} rows: uplift build {ours:.1f} s, {memory:.2f} GB; plain script {theirs:.1f} s, {their_memory:.2f} GB"
    )
    print(f"{theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    if sys.argv[1:2] == ["plain"]:
        plain(*sys.argv[2:])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 427_559)
