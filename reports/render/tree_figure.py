"""A tree on a canvas: the root on the left, and a row for each leaf."""

from reports.blocks import Tree
from reports.formats import show
from reports.render.canvas import Canvas, Spot, fitted
from reports.render.palette import heat_colour

GAP = 20


def draw_tree(canvas: Canvas, tree: Tree, currency: str) -> None:
    top, theme, order = canvas.title(tree.title), canvas.theme, list(tree.walk())
    parents = {node.parent for node in tree.nodes}
    leaves = [index for index, _ in order if index not in parents]
    row = (canvas.height - top - 6) / max(len(leaves), 1)
    column = (canvas.width - 20 + GAP) / (max((depth for _, depth in order), default=0) + 1)
    width, height = min(column - GAP, 280), min(row - 6, 74)
    size = max(6.0, min(10.5, height / 6.6, width / 13))
    reach = max((abs(node.value or 0) for node in tree.nodes), default=0)
    middles = {index: top + row * (place + 0.5) for place, index in enumerate(leaves)}
    for index, depth in reversed(order):
        node, left = tree.nodes[index], 10 + depth * column
        children = [middles[child] for child, other in enumerate(tree.nodes) if other.parent == index]
        y = middles.setdefault(index, sum(children) / max(len(children), 1))
        for child in children:
            xs = [left + width, *[left + column - GAP / 2] * 2, left + column]
            canvas.line(zip(xs, [y, y, child, child], strict=True), theme.muted, 1)
        upper, lower = y - height / 2, y + height / 2
        box = [(left, upper), (left + width, upper), (left + width, lower), (left, lower), (left, upper)]
        canvas.area(box, heat_colour(node.value or 0, reach, theme.ground))
        canvas.line(box, theme.muted, 0.8)
        value = show(node.value, tree.format, currency)
        parts = [(fitted(node.text, width - 8, 2, size), False), (value, True)]
        parts = [part for part in [*parts, (fitted(node.detail, width - 8, 2, size), False)] if part[0]]
        line = y - 0.6 * size * sum(text.count("\n") + 1 for text, _ in parts)
        for text, bold in parts:
            room = 1.2 * size * (text.count("\n") + 1)
            canvas.text(left + width / 2, line + room / 2, text, size, colour=theme.ink, bold=bold)
            line += room
        canvas.spots.append(
            Spot(left + width / 2, y, f"{node.text}\n{tree.value_label}: {value}\n{node.detail}".strip())
        )
