"""Which rows judge the models."""

from typing import Literal

from uplift_engine.options import Options, option


class ValidationOptions(Options):
    method: Literal["holdout", "cv", "time", "file", "column", "all", "none"] = option(
        "holdout",
        "Validate on",
        "Models are judged on customers that they never saw (SAS: Data Partition).",
        choices={
            "holdout": "A random share",
            "cv": "Every customer in turn (k-fold)",
            "time": "Later dates (folds through time)",
            "file": "A second file",
            "column": "A partition column",
            "all": "Every row (scores from elsewhere only)",
            "none": "Nothing: fit on every row",
        },
    )
    share: float = option(0.3, "Validation share", "The share that is held out.", percent=True, ge=0.05, le=0.95)
    folds: int = option(5, "Folds", "How many parts take turns as validation rows.", ge=2, le=20)
    column: str | None = option(None, "Partition column", "Marks each row as training or validation.", picks="column")
    value: str | None = option(
        None, "Validation value", "The value that marks validation rows, where its spelling does not say so."
    )
    ranks: int = option(10, "Ranks", "Ten ranks are deciles.", ge=2, le=100)
    adjust: bool = option(
        True,
        "Narrow the intervals",
        "Take out of each outcome what could be predicted without knowing the group (doubly robust scores).",
        advanced=True,
    )

    def applies(self, name: str) -> bool:
        only = {"share": ("holdout",), "folds": ("cv", "time"), "column": ("column",), "value": ("column",)}
        return self.method in only.get(name, (self.method,))
