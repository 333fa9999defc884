"""SAS, SPSS and Stata files, with their labels, dates and special missing values."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from uplift_engine.data.dataset import value_key
from uplift_engine.data.readers.dates import DAY, SECOND, counted
from uplift_engine.data.readers.encodings import encoding_notices, encoding_of
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import PART_CELLS, RawFile, shown_name, unreadable
from uplift_engine.messages import Notice, UpliftError, listing

# For each program: its reader, its day zero, and the microseconds in one unit of each family of formats.
_SAS_DATES = (
    (r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS)8601D[TNZX]|NLDATM[A-Z]*|EURDFDT", SECOND),
    (
        r"DATE|(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN|(E|B|IS)8601DA"
        r"|NLDATE[A-Z]*|(EUR|DEU|FRA|ESP|ITA|NLD)DF(DD|DE|MY|WDX|WKX)",
        DAY,
    ),
)
_SPSS_DATES = ((r"[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR", SECOND),)
_STATA_DATES = ((r"%-?T?D.*", DAY), (r"%-?TC.*", 1000))
_STATA_MONTHS = {"M": 1, "Q": 3, "H": 6}
_MOST_PERIODS = 200_000  # beyond the calendar, but within what a timestamp can hold
_TIMES = r"TIME|TOD|HHMM|TIMEAMPM|(E|B|IS)8601TM|%-?TC\+?HH[^DYN]*"
_PROGRAMS = {
    ".sas7bdat": ("a SAS data set", pyreadstat.read_sas7bdat, "1960-01-01", _SAS_DATES),
    ".xpt": ("a SAS transport file made by the XPORT engine", pyreadstat.read_xport, "1960-01-01", _SAS_DATES),
    ".sav": ("an SPSS file", pyreadstat.read_sav, "1582-10-14", _SPSS_DATES),
    ".zsav": ("an SPSS file", pyreadstat.read_sav, "1582-10-14", _SPSS_DATES),
    ".dta": ("a Stata file", pyreadstat.read_dta, "1960-01-01", _STATA_DATES),
}
_BUILT_IN = re.compile(
    r"\$?(|F|Z|E|D|BESTD?X?|CHAR|UPCASE|COMMAX?|DOLLARX?|EUROX?|NUMX|PERCENTN?|NEGPAREN|NL\w+|HEX|SSN|YEAR|MONTH|QTR|DAY)"
)


def open_labelled(path: Path, options: ImportOptions) -> RawFile:
    suffix = path.suffix.lower()
    expected, reader, zero, date_formats = _PROGRAMS[suffix]
    encoding = options.encoding
    notices = []
    if suffix == ".xpt" and not encoding and not (sample := _transport_text(path, expected)).isascii():
        encoding = encoding_of(sample)
        notices = encoding_notices(shown_name(path.name), encoding, sample)
    load = partial(_load, reader, path, expected, encoding)
    meta = load(metadataonly=True)[1]
    if suffix == ".xpt":
        _check_transport(path, sum(meta.variable_storage_width.values()), expected)
    names: list[str] = meta.column_names
    formats = {name: _family(meta.original_variable_types.get(name)) for name in names}

    def column(name: str, cells: list[Any]) -> pa.Array:
        stored = meta.readstat_variable_types[name]
        if stored == "string":
            return pa.array(cells, pa.string())
        values = pa.array(cells, pa.float64(), from_pandas=True)
        if re.fullmatch(_TIMES, formats[name]):
            return _clock(pc.divide(values, 1000) if suffix == ".dta" else values)
        for pattern, unit in date_formats:
            if re.fullmatch(pattern, formats[name]):
                return counted(pc.floor(values) if unit == DAY else values, zero, unit)
        if period := re.match("%-?T([MQH])", formats[name]):
            periods = np.clip(np.asarray(values.fill_null(0)), -_MOST_PERIODS, _MOST_PERIODS)
            months = periods.astype(np.int64) * _STATA_MONTHS[period[1]]
            return pa.array((np.datetime64(zero, "M") + months).astype("M8[us]"), mask=np.asarray(values.is_null()))
        return values.cast(pa.float32()) if stored == "float" else values

    def parts(places: list[int]) -> Iterator[pa.Table]:
        wanted, done = [names[place] for place in places], 0
        step = PART_CELLS // max(len(wanted), 5)
        while meta.number_rows is None or done < meta.number_rows:
            cells = load(usecols=wanted, row_offset=done, row_limit=step, disable_datetime_conversion=True)[0]
            table = pa.table({name: column(name, cells.pop(name)) for name in wanted})
            done += table.num_rows
            if table.num_rows < step and done < (meta.number_rows or 0):
                raise unreadable(path.name, expected)
            yield table
            if table.num_rows < step:
                break

    raw = RawFile(path.name, names, parts, least_rows=meta.number_rows or 0, notices=notices)
    raw.encoding = encoding or meta.file_encoding
    raw.labels = {place: label for place, label in enumerate(meta.column_labels) if label and label != names[place]}
    if date_formats is _SAS_DATES:
        known = "|".join([_BUILT_IN.pattern, _TIMES, *(pattern for pattern, _ in _SAS_DATES)])
        own = {name: family for name, family in formats.items() if not re.fullmatch(known, family)}
        catalog = _catalog(path, options) if own or options.catalog else {}
        labels = {name: catalog[family] for name, family in formats.items() if family in catalog}
        if lacking := [name for name in own if name not in labels]:
            text = f"The SAS formats of {listing(lacking)} were not found, so codes are shown. Set source.catalog."
            raw.notices.append(Notice(code="no-catalog", text=text))
    else:
        labels = meta.variable_value_labels
    for place, name in enumerate(names):
        raw.value_labels[place] = {
            value_key(code): label.strip() for code, label in labels.get(name, {}).items() if label.strip()
        }
    return raw


def _load(reader: Callable[..., Any], path: Path, expected: str, encoding: str | None, **how: Any) -> Any:
    try:
        return reader(path, encoding=encoding, output_format="dict", **how)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set|byte sequence", str(error)):
            raise UpliftError(
                f"The text in {path.name} is not in the encoding that was expected. Name its encoding, as in "
                "--set source.encoding=cp1252"
            ) from None
        raise unreadable(path.name, expected) from None


def _transport_text(path: Path, expected: str) -> bytes:
    """The bytes of the labels and first words of a transport file, which does not name their encoding."""
    load = partial(_load, pyreadstat.read_xport, path, expected, "latin1")  # which gives each byte a letter
    meta = load(metadataonly=True)[1]
    texts = [*meta.column_names, *filter(None, meta.column_labels), meta.file_label or ""]
    if worded := [name for name, stored in meta.readstat_variable_types.items() if stored == "string"]:
        for cells in load(usecols=worded, row_limit=PART_CELLS // max(len(worded), 30))[0].values():
            texts += dict.fromkeys(cells)
    return " ".join(texts).encode("latin1")


def _check_transport(path: Path, row_bytes: int, expected: str) -> None:
    """The file has no row count. A whole one is lines of 80 bytes, with only blanks after its last row."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(80 << 16).find(b"HEADER RECORD*******OBS") + 80
        file.seek(size - (size - start) % max(row_bytes, 1))
        spare = file.read()
        file.seek(start)
        if any(b"HEADER RECORD*******MEMB" in lines for lines in iter(partial(file.read, 80 << 16), b"")):
            raise UpliftError(f"{path.name} holds several data sets. Export the campaign alone.")
    if size % 80 or spare.strip():
        raise unreadable(path.name, expected)


def _family(written: str | None) -> str:
    """A format without its width: DATE9. is DATE."""
    return re.sub(r"\d*\.?\d*$", "", (written or "").upper())


def _catalog(path: Path, options: ImportOptions) -> dict[str, dict[Any, str]]:
    if options.catalog:
        found = [place for place in (Path(options.catalog), path.parent / options.catalog) if place.is_file()][:1]
        if not found:
            raise UpliftError(f"The SAS format catalog {options.catalog} does not exist.")
    else:
        found = [place for place in path.parent.iterdir() if place.suffix.lower() == ".sas7bcat"]
        for stem in (path.stem.lower(), "formats"):
            found = [place for place in found if place.stem.lower() == stem] or found
    if len(found) != 1:
        return {}
    meta = _load(pyreadstat.read_sas7bcat, found[0], "a SAS format catalog", options.encoding)[1]
    return {_family(name): labels for name, labels in meta.value_labels.items()}


def _clock(seconds: pa.Array) -> pa.Array:
    """Hours may pass 24, since these formats also show durations."""
    distinct = seconds.dictionary_encode()
    whole = [round(value) for value in distinct.dictionary.to_pylist()]
    texts = [f"{'-' * (s < 0)}{abs(s) // 3600:02}:{abs(s) // 60 % 60:02}:{abs(s) % 60:02}" for s in whole]
    return pa.array(texts, pa.string()).take(distinct.indices)
