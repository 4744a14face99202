"""A tree as text, laid out as partykit prints it."""

from collections.abc import Mapping

from rtwin.ports.ctree.nodes import TreeNode


def as_text(nodes: Mapping[int, TreeNode]) -> str:
    conditions = {1: "root"}
    lines = []
    for node in nodes.values():
        line = f"{'|   ' * node.depth}[{node.id}] {conditions[node.id]}"
        if node.split is None:
            line += f": {_outcome(node)}"
        else:
            for child, condition in zip(node.children, node.split.conditions(), strict=True):
                conditions[child] = f"{node.split.variable} {condition}"
            if node.split.tied:
                conditions[node.children[0]] += f" (tied with {'; '.join(map(str, node.split.rivals))})"
        lines.append(line)
    return "\n".join(lines)


def _outcome(node: TreeNode) -> str:
    if node.probabilities is None:
        return f"{node.prediction:.5g} (n = {node.size}, err = {node.error:.6g})"
    return f"{node.prediction} (n = {node.size}, err = {node.error:.1%})"
