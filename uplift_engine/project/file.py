"""The project file: a zip of a manifest, the plan and results as JSON, arrays as .npy, and the data as Parquet."""

import io
import json
import math
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pydantic import TypeAdapter

from uplift_engine.data.dataset import Dataset
from uplift_engine.data.readers import limits
from uplift_engine.messages import UpliftError
from uplift_engine.output import replacing
from uplift_engine.project import format_1
from uplift_engine.project.options import Plan
from uplift_engine.project.project import Project
from uplift_engine.project.results import Kept

FORMAT = "uplift-workbench-project"
VERSION = 2
# By version: what turns its JSON, of the results or of a dataset's notes, into that of the next version.
MIGRATIONS = {1: format_1.upgraded}
MOST_JSON = 500_000_000  # bytes
RESULTS: TypeAdapter[dict[str, Kept]] = TypeAdapter(dict[str, Kept])


def save(project: Project, path: str | Path, rows: bool = True, expected: str = "") -> None:
    """Without `rows` it is a copy for sharing, which holds no value of any one customer and no folder's name."""
    project.tidy()
    if project.data.rows and project.models():
        from uplift_engine.scoring.known import reference

        reference(project)  # so that scoring need not prepare the campaign again
    inputs = project.inputs
    if not rows:
        from uplift_engine.project.sharing import without_customers

        project = without_customers(project)
    arrays: dict[str, NDArray[Any]] = {}
    tables = {"data": project.data, "validation": project.validation_data}
    with replacing(path, inputs, expected) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", json.dumps({"format": FORMAT, "version": VERSION}))
        archive.writestr("plan.json", project.plan.model_dump_json(indent=1))
        archive.writestr("results.json", RESULTS.dump_json(project.results, context=arrays))
        archive.compression = ZIP_STORED
        for name, array in arrays.items():
            with archive.open(f"arrays/{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        for name, data in tables.items():
            if data is not None:
                with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                    pq.write_table(data.stored(), member, write_statistics=False)


def load(path: str | Path) -> Project:
    """Nothing is refitted, nothing in the file is run, and the source data is not needed."""
    path = Path(path)
    foreign = UpliftError(f"{path.name} is not an Uplift Workbench project, or it is cut off.")
    try:
        file = path.open("rb")
    except OSError as error:
        raise UpliftError(f"{path} cannot be opened: {error.strerror}.") from None
    with file:
        try:
            archive = ZipFile(file)
            manifest = json.loads(_member(archive, "manifest.json", 10_000))
            version = manifest["version"] if manifest["format"] == FORMAT else None
        except DAMAGE:
            raise foreign from None
        if not isinstance(version, int) or version < 1:
            raise foreign
        if version > VERSION:
            raise UpliftError(f"{path.name} was saved by a newer Uplift Workbench. Update the program to open it.")
        try:
            return _project(archive, path.stat().st_size, version)
        except DAMAGE:
            raise UpliftError(f"{path.name} is damaged and cannot be opened. Use another copy of it.") from None


DAMAGE = (
    BadZipFile,
    TokenError,
    SyntaxError,
    zlib.error,
    pa.ArrowException,
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    RuntimeError,
)


def _project(archive: ZipFile, size: int, version: int) -> Project:
    names = archive.namelist()
    arrays = {Path(name).stem: _array(_member(archive, name, size)) for name in names if name.startswith("arrays/")}
    data = _dataset(_member(archive, "data.parquet", size), version)
    second = _dataset(_member(archive, "validation.parquet", size), version) if "validation.parquet" in names else None
    plan = Plan.model_validate_json(_member(archive, "plan.json", MOST_JSON))
    results = _migrated(_member(archive, "results.json", MOST_JSON), version, data)
    return Project(data, plan, second, RESULTS.validate_json(results, context=arrays))


def _migrated(content: bytes, version: int, data: Dataset) -> bytes:
    """JSON that was saved in this version, as the present one has it."""
    if version == VERSION:
        return content
    stored = json.loads(content)
    for older in range(version, VERSION):
        stored = MIGRATIONS[older](stored, data)
    return json.dumps(stored).encode()


def _member(archive: ZipFile, name: str, most: int) -> bytes:
    """Read whole, so that its checksum is tested before anything parses it."""
    if archive.getinfo(name).file_size > most:
        raise ValueError(f"{name} is too large")
    return archive.read(name)


def _array(content: bytes) -> NDArray[Any]:
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, kind = np.lib.format.read_array_header_1_0(stream)
    if math.prod(shape) * kind.itemsize != len(content) - stream.tell():
        raise ValueError("an array's size is not as stated")
    return np.asarray(np.load(io.BytesIO(content), allow_pickle=False))


def _dataset(content: bytes, version: int) -> Dataset:
    file = pq.ParquetFile(pa.BufferReader(content))
    limits.check_size("The project", file.metadata.num_rows, file.metadata.num_columns)
    table = file.read()
    table.validate(full=True)
    notes = _migrated(table.schema.metadata[b"uplift"], version, Dataset(table))
    return Dataset.restored(table.replace_schema_metadata({"uplift": notes}))
