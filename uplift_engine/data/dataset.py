"""A table of customers as it was read, with what is known about its columns."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal
from urllib.parse import quote, unquote

import pyarrow as pa
from pydantic import AfterValidator, BaseModel, ConfigDict, PlainSerializer

from uplift_engine.messages import Notice, UpliftError, listing
from uplift_engine.records import Ints

Kind = Literal["number", "category", "date", "text"]
_ESCAPED = "file:"


def value_key(value: object) -> str:
    """What two spellings of one value share: `Yes`, `yes ` and `YES` are one, as are 1 and 1.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().lower()


def _path_to_json(path: str) -> str:
    """JSON cannot hold a name whose bytes on the disk are not UTF-8, so such a path is saved as a URL is."""
    return path if path.isprintable() else _ESCAPED + quote(path, errors="surrogatepass")


def _path_from_json(saved: str) -> str:
    if saved.startswith(_ESCAPED):
        return unquote(saved.removeprefix(_ESCAPED), errors="surrogatepass")
    return saved


DiskPath = Annotated[str, AfterValidator(_path_from_json), PlainSerializer(_path_to_json, when_used="json")]


class ColumnNotes(BaseModel):
    """What the file or the user said about a column, beyond its values."""

    model_config = ConfigDict(frozen=True)

    label: str = ""
    codes: dict[str, str] = {}  # for a category with value labels: the key of each stored code -> its label
    missing_codes: tuple[float, ...] = ()  # numbers that were read as missing, such as -999
    strays: bool = False  # it held words among its numbers or dates


class Source(BaseModel):
    """Where a dataset came from, and what happened to it on the way in."""

    model_config = ConfigDict(frozen=True)

    name: str = ""
    paths: tuple[DiskPath, ...] = ()
    columns: dict[str, ColumnNotes] = {}
    notices: tuple[Notice, ...] = ()
    digest: str = ""  # kept once a dataset is stored, so that it is hashed only once
    # In a copy that hides a filter's values: the fingerprint of the campaign as hidden -> that of the real one.
    same_basis: dict[str, str] = {}


@dataclass(frozen=True, eq=False)
class Dataset:
    """Columns are int64 or float64 (number), a dictionary of strings (category), date32 or timestamp[us] (date), or
    strings (text). Missing is null, never NaN. All chunks of a category share one dictionary, whose keys differ."""

    table: pa.Table
    source: Source = field(default_factory=Source)
    customer: Ints | None = None  # whose each row is, once it is known that some customers have several

    def customers(self, rows: Ints) -> Ints | None:
        """A code for the customer of each of these rows, or None where each row is a customer."""
        return None if self.customer is None else self.customer[rows]

    @property
    def rows(self) -> int:
        return int(self.table.num_rows)

    @cached_property
    def names(self) -> list[str]:
        return list(self.table.column_names)

    def kind(self, name: str) -> Kind:
        stored = self.table.schema.field(name).type
        if pa.types.is_dictionary(stored):
            return "category"
        if pa.types.is_temporal(stored):
            return "date"
        return "number" if pa.types.is_floating(stored) or pa.types.is_integer(stored) else "text"

    def notes(self, name: str) -> ColumnNotes:
        return self.source.columns.get(name) or ColumnNotes()

    def find(self, name: str, purpose: str = "") -> str:
        """The column of that name, whatever its case, as SAS users expect."""
        return self.find_all([name], purpose)[0]

    def find_all(self, names: Iterable[str], purpose: str = "") -> list[str]:
        """As `find`. An error names all that are missing."""
        found = [
            (name, [name] if name in self.names else [own for own in self.names if value_key(own) == value_key(name)])
            for name in names
        ]
        if absent := [name for name, own in found if len(own) != 1]:
            start = f"{self.source.name or 'The data'} has no column{'s' * (len(absent) > 1)} {listing(absent, 50)}"
            raise UpliftError(f"{start}{purpose}. Its columns are {listing(self.names, 15)}.")
        return [own[0] for _, own in found]

    @property
    def lenient(self) -> dict[str, Kind]:
        """The columns whose stray words were read as missing, as they then are in any file like this one."""
        return {name: self.kind(name) for name in self.names if self.notes(name).strays}

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the values."""
        if self.source.digest:
            return self.source.digest
        hashed = hashlib.sha256(self.table.schema.remove_metadata().serialize())
        for column in self.table.columns:
            for chunk in column.chunks:
                hashed.update(f"{chunk.offset}:{len(chunk)}".encode())
                for buffer in chunk.buffers() + (chunk.dictionary.buffers() if hasattr(chunk, "dictionary") else []):
                    hashed.update(buffer or b"")
        return hashed.hexdigest()[:32]

    def stored(self) -> pa.Table:
        """The table with its notes inside, for an Arrow or Parquet file. `restored` undoes it."""
        source = self.source.model_copy(update={"digest": self.digest})
        return self.table.replace_schema_metadata({"uplift": source.model_dump_json()})

    @classmethod
    def restored(cls, table: pa.Table) -> "Dataset":
        source = Source.model_validate_json(table.schema.metadata[b"uplift"])
        return cls(table.replace_schema_metadata().unify_dictionaries(), source)
