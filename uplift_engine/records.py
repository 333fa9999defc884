"""Results as plain data: JSON, with arrays kept beside it. They are light enough for the window to import."""

import hashlib
import json
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

Outcome = Literal["response", "sales"]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

RARE = 5  # customers under which a value is not named or modelled by itself, since it could point at one of them


def _take(value: Any, info: ValidationInfo) -> NDArray[Any]:
    if isinstance(value, str) and value not in (info.context or ()):
        raise ValueError("an array is missing")
    array = np.asarray(info.context[value] if info.context and isinstance(value, str) else value)
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise ValueError("not an array of numbers")
    return array


def _put(array: NDArray[Any], info: SerializationInfo) -> Any:
    if info.context is None:
        return array.tolist()
    name = hashlib.sha256(f"{array.dtype}{array.shape}".encode() + array.tobytes()).hexdigest()[:24]
    info.context[name] = array
    return name


# Dumped with a dict as `context`, an array goes into that dict and its name into the JSON. Validation reverses it.
Array = Annotated[NDArray[Any], PlainValidator(_take), PlainSerializer(_put)]


class Record(BaseModel):
    """Rates are fractions, and what is unavailable is None."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="constants", defer_build=True)


class Result(Record):
    """A record that a project keeps, with the fingerprint of the data and options that it came from."""

    fingerprint: str = ""


def fingerprint(*inputs: object) -> str:
    """Inputs are options, records and plain values. Options at their default are skipped, so that declaring a new
    option does not outdate the results in saved projects."""
    text = json.dumps(
        inputs, sort_keys=True, default=lambda model: model.model_dump(mode="json", exclude_defaults=True)
    )
    return hashlib.sha256(text.encode()).hexdigest()[:24]
