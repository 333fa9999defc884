"""Every feature timed through the Python API, the command line and the window, on simulated campaigns.

python -m tests.benchmarks.features [--sizes 5000 427559 4300000 wide] [--ways api cli window] [--methods]

It prints a table for the API and one for the command line, in seconds and gigabytes, with each feature's growth from
427,559 rows to 4.3 million. The window prints its own figures for each size.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.paper import ROLES, UPLIFT, measured

SELF = [sys.executable, "-m", "tests.benchmarks.features", "--child"]
COSTS = {"targeting.margin": 0.4, "targeting.contact_cost": 2}
PEAK = "Peak memory, GB"


def write(size, source):
    import numpy as np
    import pandas as pd
    import pyarrow.csv

    from uplift_engine.data.example import example

    table, random = example(50_000 if size == "wide" else int(size), seed=11).data.table, np.random.default_rng(0)
    for number in range(950 if size == "wide" else 0):
        table = table.append_column(f"attribute_{number}", [random.lognormal(3, 1, len(table)).round(number % 3)])
    pyarrow.csv.write_csv(table, source)
    start = time.perf_counter()
    pd.read_csv(source)
    seconds, limit = time.perf_counter() - start, 3 * table.num_rows * table.num_columns * 8 / 1e9 + 1
    print(json.dumps({"Three times the data, plus 1 GB": limit, "`pandas.read_csv`, for comparison": seconds}))


def api(source, methods):
    """Prints its figures as JSON. All but the start are timed after a small campaign has loaded what they import."""
    folder, found = Path(source).parent, {}

    @contextmanager
    def timed(what):
        start = time.perf_counter()
        yield
        found[what] = time.perf_counter() - start

    with timed("Start"):
        import uplift_engine as uplift
        from reports.export import export
        from reports.views import VIEWS, Selection
        from uplift_engine.methods.options import METHODS
        from uplift_engine.project.build import fitting
        from uplift_engine.targeting.advice import advise
        from uplift_engine.validation.assess import assess
        from uplift_engine.validation.ranking import Ranking

        with fitting():
            pass
    for file in (folder / "small.csv", source):
        with timed("Import"):
            project = uplift.new_project(file)
        with timed("Profile"):
            project.profile()
        with timed("Checks"):
            offer = project.overview().offers[0]
        with timed("Screening"):
            project.screening(offer, "response")
        with timed("Default build, with validation"):
            project.build()
        with timed("Validating one score"):
            campaign = project.campaign()
            assess(Ranking(project.model().held_out_scores), campaign.sample(campaign.held_out()[0], "sales"))
        with timed("Every page"):
            for view in VIEWS.values():
                view.page(project, Selection())
        with timed("Workbook"):
            export(project, folder / "api.xlsx")
        with timed("PDF"):
            export(project, folder / "api.pdf")
        with timed("Save"):
            uplift.save(project, folder / "api.uplift")
        with timed("Scoring"):
            uplift.score_file(project, file, folder / "api.csv")
        del project, campaign
        with timed("Reopen"):
            project = uplift.load(folder / "api.uplift")
        with timed("Advice in money"):
            project.plan = project.plan.changed(COSTS)
            advise(project)
    found[PEAK] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    for method in [name for name in METHODS if name != "given"] if methods == "True" else ():
        alone = uplift.Project(project.data, uplift.Plan(roles=project.plan.roles, models=[{"method": method}]))
        alone.overview()
        with timed(f"`{method}` alone"):
            assert next(alone.building()).error is None
    print(json.dumps(found))


def cli(source):
    saved, folder = source.with_suffix(".uplift"), source.parent
    costs = [word for key, value in COSTS.items() for word in ("--set", f"{key}={value}")]
    commands = {
        "`--help`": ["--help"],
        "`inspect`": ["inspect", source],
        "`build --excel`": ["build", source, *ROLES.split(), "-o", saved, "--excel", folder / "cli.xlsx"],
        "`evaluate`": ["evaluate", source, *ROLES.split(), "--score", "recency_days"],
        "`report`, workbook": ["report", saved, "-o", folder / "cli.xlsx"],
        "`report`, PDF": ["report", saved, "-o", folder / "cli.pdf"],
        "`score`": ["score", saved, source, "-o", folder / "cli.csv"],
        "`target`": ["target", saved, *costs],
    }
    found = {what: measured([*UPLIFT, *words]) for what, words in commands.items()}
    return {what: seconds for what, (seconds, _) in found.items()} | {PEAK: max(peak for _, peak in found.values())}


def child(*words):
    return json.loads(subprocess.check_output([*SELF, *words]))


def table(way, columns):
    growth = {"427559", "4300000"} <= columns.keys()
    print("\n|", " | ".join([way, *columns, *["Growth"] * growth]), "|")
    for what in next(iter(columns.values())):
        cells = [f"{found[what]:.2f}" for found in columns.values()]
        cells += [f"{columns['4300000'][what] / columns['427559'][what]:.1f}"] if growth else []
        print("|", " | ".join([what, *cells]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["5000", "427559", "4300000", "wide"])
    parser.add_argument("--ways", nargs="+", default=["api", "cli", "window"])
    parser.add_argument("--methods", action="store_true", help="also time each method by itself, through the API")
    chosen, tables = parser.parse_args(), defaultdict(dict)
    for size in chosen.sizes:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / "campaign.csv"
            child("write", "5000", source.with_name("small.csv"))
            yardsticks = child("write", size, source)
            if "api" in chosen.ways:
                tables["Python API"][size] = child("api", source, str(chosen.methods)) | yardsticks
            if "cli" in chosen.ways:
                tables["Command line"][size] = cli(source) | yardsticks
            if "window" in chosen.ways:
                print(f"\nThe window, {size}", flush=True)
                subprocess.run([sys.executable, "-m", "tests.benchmarks.window", source], check=True)
    for way, columns in tables.items():
        table(way, columns)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        {"write": write, "api": api}[sys.argv[2]](*sys.argv[3:])
    else:
        main()
