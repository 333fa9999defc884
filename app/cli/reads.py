"""The options that each command on a saved project reads. It refuses others, so the window's log leaves them out."""

ADVICE = ("targeting", "goal", "models", "report")  # the options that decide the advice, and how it is shown
_LISTING = (
    "carry",
    "top_ranks",
    "suppress",
    "control_share",
    "draw",
    "allow_unseen",
    "ignore_opt_outs",
    "refit",
    "source",
)
READS = {
    "report": (*ADVICE, "breakdown", "readout"),
    "target": ADVICE,
    "plan-test": (*ADVICE, "test_plan"),
    "readout": (*ADVICE, "readout"),
    "score": (*(f"scoring.{name}" for name in _LISTING), *ADVICE),
    "code": ("scoring.table", "scoring.refit", "goal", "models"),
}


def among(key: str, names: tuple[str, ...]) -> bool:
    """Whether an option is one of these, or in one of these groups."""
    return any(f"{key}.".startswith(f"{name}.") for name in names)
