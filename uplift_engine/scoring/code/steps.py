"""The one walk of a model's graph behind every language's score code."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from uplift_engine.data.dataset import value_key
from uplift_engine.data.readers.numbers import CELL_ERRORS
from uplift_engine.messages import UpliftError
from uplift_engine.scoring import graph
from uplift_engine.scoring.code.dialect import PREFIX, Choice, ColumnKind, Dialect, Items, Match, Step, Term

TERMS = 8  # in one sum: planners take time that grows with the square of a chain's length
DEPTH = 12  # of nested choices in one term, far below any parser's limit
LOWEST_EXPONENT = -300  # PostgreSQL raises an error where a product underflows
MISSING, OTHER = 0, -1  # levels of a category, beside those of its known values
ENCODERS = (graph.Number, graph.Missing, graph.Category)


class Steps:
    """A graph as named variables. `codes` gives, by column, the label of each stored code."""

    def __init__(
        self, root: graph.Node, dialect: Dialect, codes: Mapping[str, Mapping[str, str]], missing_codes: Sequence[float]
    ) -> None:
        self.missing_codes = missing_codes
        self.dialect = dialect
        self.number = dialect.number
        self.steps: dict[str, Step] = {}
        self.rounded: set[str] = set()  # variables whose last digits may differ from the evaluator's
        self.keys = graph_keys(root)
        self.columns = {name: self._column(name, kind, codes) for name, kind in graph.columns_of(root).items()}
        encoders = [node for node in graph.walk(root) if isinstance(node, ENCODERS)]
        self.names = self._encoded({node: self._encoder(node) for node in encoders})
        for node in graph.walk(root):
            if node not in self.names:
                self.names[node] = self._node(node, [self.names[source] for source in node.inputs])
        self.result = self.names[root]

    def needed(self) -> list[Step]:
        """In order, without the inputs that no split and no weight uses."""
        wanted = {self.result}
        for step in reversed(self.steps.values()):
            wanted |= step.reads if step.name in wanted else set()
        return [step for step in self.steps.values() if step.name in wanted]

    def _step(self, terms: Sequence[Term], reads: Iterable[str], text: bool = False, column: str | None = None) -> str:
        name, reads = f"{PREFIX}{len(self.steps) + 1}", frozenset(read.partition("[")[0] for read in reads)
        stage = max((self.steps[read].stage + 1 for read in reads), default=0)
        self.steps[name] = Step(name, terms, reads, stage, text, column)
        if reads & self.rounded:
            self.rounded.add(name)
        return name

    def _sum(self, terms: Sequence[tuple[Term, set[str]]]) -> str:
        if len(terms) <= TERMS:
            reads = set().union(*(reads for _, reads in terms))
            return self._step([term for term, _ in terms] or [self.number(0)], reads)
        parts = [self._sum(terms[start : start + TERMS]) for start in range(0, len(terms), TERMS)]
        self.rounded.update(parts)
        return self._sum([(part, {part}) for part in parts])

    def _column(self, name: str, kind: ColumnKind, codes: Mapping[str, Mapping[str, str]]) -> str:
        """The variable with a column's number or, for a category, its level."""
        raw = self._step([self.dialect.read(name, kind)], [], text=kind == "category", column=name)
        if kind != "category":
            return raw
        return self._level(raw, self._levels(name, codes.get(name, {})))

    def _levels(self, column: str, codes: Mapping[str, str]) -> dict[str, int]:
        """The level of each key that is missing or known. The code of a label that the model does not know is left
        out, since it may be one customer's."""
        known = {key: level for level, key in enumerate(self.keys[column], 1)}
        missing = dict.fromkeys(["", "nan", *map(value_key, CELL_ERRORS)], MISSING)
        stored = {other: level for key, level in known.items() for other in self.dialect.stored_as(key)}
        coded = {code: known[value_key(label)] for code, label in codes.items() if value_key(label) in known}
        return missing | stored | coded | known

    def _level(self, raw: str, levels: dict[str, int]) -> str:
        """The variable with the level of a text: by its key, or else by its value where it spells a number."""
        dialect = self.dialect
        lowered = self._step([dialect.lowered(raw, list(levels))], [raw], text=True)
        key = self._step([dialect.trimmed(lowered)], [lowered], text=True)
        otherwise = str(OTHER)
        reads = [key]
        if numbers := {self.number(n): level for text, level in levels.items() if (n := _as_number(text)) is not None}:
            value = self._step([dialect.decimal(key)], [key])
            otherwise = self._step([Match(value, numbers, otherwise)], [value])
            reads.append(otherwise)
        literals = {dialect.text(dialect.spelling(text)): level for text, level in levels.items() if "\0" not in text}
        return self._step([Match(key, literals, otherwise)], reads)

    def _encoder(self, node: graph.Number | graph.Missing | graph.Category) -> Term:
        raw, number = self.columns[node.column], self.number
        if isinstance(node, graph.Category):
            values = [node.other, node.missing, *(node.values.get(key, node.other) for key in self.keys[node.column])]
            ends = [place for place in range(len(values) - 1) if values[place] != values[place + 1]]
            return _search([f"{raw} <= {end + OTHER}" for end in ends], [number(values[end]) for end in [*ends, -1]])
        codes = sorted({*node.missing_codes, *(() if node.date else self.missing_codes)})
        tests = [self.dialect.present(raw), *(f"{raw} {self.dialect.differs} {number(code)}" for code in codes)]
        yes, no = (raw, number(node.fill)) if isinstance(node, graph.Number) else (number(0), number(1))
        return Choice(" and ".join(tests), yes, no)

    def _encoded(self, terms: dict[Any, Term]) -> dict[graph.Node, str]:
        if len(terms) <= self.dialect.widest:
            return {node: self._step([term], [self.columns[node.column]]) for node, term in terms.items()}
        array = self._step([Items(list(terms.values()))], [self.columns[node.column] for node in terms])
        return {node: f"{array}[{place}]" for place, node in enumerate(terms, 1)}

    def _node(self, node: graph.Node, inputs: list[str]) -> str:
        number = self.number
        if isinstance(node, graph.Linear):
            terms: list[tuple[Term, set[str]]] = [(number(node.intercept), set())] if node.intercept else []
            for place, name in enumerate(inputs):
                if node.squares is not None and node.squares[place]:
                    slope = f"({number(node.weights[place])} + {number(node.squares[place])} * {name})"
                    terms.append((f"{name} * {slope}", {name}))
                elif node.weights[place]:
                    terms.append((f"{number(node.weights[place])} * {name}", {name}))
            return self._sum(terms)
        if isinstance(node, graph.Trees):
            return self._trees(node, inputs)
        if isinstance(node, graph.Link):
            return self._link(node, inputs[0])
        if isinstance(node, graph.Arithmetic):
            return self._step([(" * " if node.operation == "product" else " / ").join(inputs)], inputs)
        if isinstance(node, graph.Lookup):
            return self._lookup(node, inputs[0])
        raise UpliftError(
            "A nearest-neighbour model has no score code, because it would have to hold customers' rows. "
            "Choose another model, or score the file here."
        )

    def _at_most(self, name: str, limit: float) -> str:
        """A computed value that is exactly on a limit in the product must not pass it by rounding."""
        margin = 1e-12 * abs(limit) + 1e-15 if name in self.rounded else 0
        return f"{name} <= {self.number(limit + margin)}"

    def _trees(self, trees: graph.Trees, inputs: list[str]) -> str:
        if inputs and not self.rounded.intersection(inputs) and (walker := self.dialect.walker(trees, inputs)):
            return self._step([walker], inputs)
        feature, threshold, value = trees.feature.tolist(), trees.threshold.tolist(), trees.value.tolist()
        left, right = trees.left.tolist(), trees.right.tolist()

        def branch(at: int, depth: int, reads: set[str]) -> Term:
            while feature[at] >= 0 and not math.isfinite(threshold[at]):
                at = right[at] if threshold[at] < 0 else left[at]
            if feature[at] < 0:
                return self.number(value[at])
            name = self._sum([whole(at)]) if depth == DEPTH else inputs[feature[at]]
            reads.add(name)
            if depth == DEPTH:
                return name
            sides = branch(left[at], depth + 1, reads), branch(right[at], depth + 1, reads)
            return Choice(self._at_most(name, threshold[at]), *sides)

        def whole(at: int) -> tuple[Term, set[str]]:
            reads: set[str] = set()
            return branch(at, 0, reads), reads

        return self._sum([whole(root) for root in trees.roots.tolist()])

    def _link(self, node: graph.Link, name: str) -> str:
        low, high = node.low, node.high
        if node.function != "identity":
            low, high = max(low, LOWEST_EXPONENT), max(high, LOWEST_EXPONENT)
        kept: Term = Choice(f"{name} <= {self.number(high)}", name, self.number(high)) if high < math.inf else name
        kept = Choice(f"{name} <= {self.number(low)}", self.number(low), kept) if low > -math.inf else kept
        name, one = self._step([kept], [name]), self.number(1)
        if node.function != "identity":
            name = self._step([f"exp({name})" if node.function == "exp" else f"{one} / ({one} + exp(-{name}))"], [name])
            self.rounded.add(name)
        return name

    def _lookup(self, node: graph.Lookup, name: str) -> str:
        breaks, values, number = node.breaks.tolist(), node.values.tolist(), self.number
        pieces = [number(value) for value in values]
        if node.smooth:
            lines = zip(breaks, breaks[1:], values, values[1:], strict=False)
            sloped = [f"({number((b - a) / (y - x))} * ({name} + {number(-x)}) + {number(a)})" for x, y, a, b in lines]
            pieces = [pieces[0], *sloped, pieces[-1]]
        finite = [limit for limit in breaks if math.isfinite(limit)]
        pieces = pieces[breaks.count(-math.inf) :][: len(finite) + 1]
        return self._step([_search([self._at_most(name, limit) for limit in finite], pieces)], [name])


def graph_keys(root: graph.Node) -> dict[str, list[str]]:
    """The values that the model knows, by category column."""
    keys: dict[str, set[str]] = defaultdict(set)
    for node in graph.walk(root):
        if isinstance(node, graph.Category):
            keys[node.column].update(filter(None, node.values))
    return {column: sorted(values) for column, values in keys.items()}


def _search(tests: Sequence[str], pieces: Sequence[str]) -> Term:
    """The piece before the first test that holds, by halving."""
    if not tests:
        return pieces[0]
    half = len(tests) // 2
    return Choice(
        tests[half], _search(tests[:half], pieces[: half + 1]), _search(tests[half + 1 :], pieces[half + 1 :])
    )


def _as_number(key: str) -> float | None:
    """The number that has this key, if any: 007 is a word."""
    with suppress(ValueError):
        if math.isfinite(value := float(key)) and value_key(value) == key:
            return value
    return None
