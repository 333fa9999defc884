"""Simulated customers with IDs and addresses, a project about them, and lists in every format."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pyreadstat

from uplift_engine import build
from uplift_engine.project.project import Project

LIST_FORMATS = ("csv", "semicolons", "utf-16", "gz", "zip", "xlsx", "parquet", "xpt", "sav")
TYPED_FORMATS = ("parquet", "xpt", "sav")  # which always have column names


def customers(rows, seed=0, first_id=1):
    """Their IDs count up, so that ages, incomes and postal codes are also somebody's ID."""
    random = np.random.default_rng(seed)
    numbers = np.arange(rows)
    return pd.DataFrame(
        {
            "customer_id": (first_id + numbers).astype(str),
            "age": random.integers(18, 80, rows),
            "city": random.choice(["Köln", "Gdańsk", "São Paulo"], rows),
            "postage": random.choice([0.7, 1.1, 1.3], rows),
            "income": random.integers(1, 90_000, rows),
            "zip": [f"{code:05}" for code in random.integers(1, 99_999, rows)],
            "email": [f"person.{number}@example.com" for number in numbers],
            "mobile": [f"+447700{900_000 + number}" for number in numbers],
            "card": [f"LC-{500_000 + number:07}" for number in numbers],
        }
    )


def project_maker(offers=("letter",), with_id=True):
    """A function from options to a built project. A letter moves those in Köln and the old, a voucher the young."""
    frame = customers(3000 * len(offers)).drop(columns=["income", "email", "mobile", "card"])
    random = np.random.default_rng(1)
    frame["sent"] = random.choice(["none", *offers], len(frame))
    by_letter = (frame.sent == "letter") * (0.4 * (frame.city == "Köln") + 0.003 * (frame.age - 18))
    by_other = ~frame.sent.isin(["none", "letter"]) * 0.006 * (80 - frame.age)
    frame["bought"] = (random.random(len(frame)) < 0.1 + by_letter + by_other).astype(int)
    roles = {"group": "sent", "control": "none", "response": "bought", "exclude": ("postage", "zip")}
    if with_id:
        roles["id"] = "customer_id"
    else:
        frame = frame.drop(columns="customer_id")
    built = build(frame, models=["interaction", "response"], **roles)
    return lambda changes: Project(built.data, built.plan.changed(changes), results=dict(built.results))


def write_list(folder, stem, form, tables, header=True):
    """Write tables of text as one file, and return its path. Only a workbook and a zip archive take several."""
    path = folder / f"{stem}.{'csv' if form in ('semicolons', 'utf-16') else form}"
    texts = [table.to_csv(index=False, header=header, sep=";" if form == "semicolons" else ",") for table in tables]
    if form == "xlsx":
        with pd.ExcelWriter(path) as book:
            for place, table in enumerate(tables):
                table.to_excel(book, sheet_name=f"Tab {place + 1}", index=False, header=header)
            for cell in (cell for sheet in book.book for row in sheet for cell in row if cell.data_type == "f"):
                cell.data_type = "s"  # text that starts with =
    elif form == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            for place, text in enumerate(texts):
                archive.writestr(f"{place}.csv", text)
    elif form == "gz":
        path.write_bytes(gzip.compress(texts[0].encode()))
    elif form == "parquet":
        tables[0].to_parquet(path, index=False)
    elif form == "xpt":
        pyreadstat.write_xport(tables[0], path)
    elif form == "sav":
        pyreadstat.write_sav(tables[0], path)
    else:
        path.write_text(texts[0], encoding="utf-16" if form == "utf-16" else "utf-8")
    return path
