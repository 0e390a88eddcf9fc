"""The masked transformer: given a view and some tokens, the odds of every code at every position.

Its first blocks read the view alone, so they run once for a query; only the last ones run for each candidate.
"""

from typing import NamedTuple

from .curves import TOKENS
from .layers import Layers, Tensor
from .matching import KEY_POINTS
from .views import View

VIEW_BLOCKS, TOKEN_BLOCKS, HEADS = 3, 2, 4
MASK = -1  # the token of a position that is still to be filled


class Context(NamedTuple):
    features: Tensor  # (..., token, width)
    modulations: Tensor  # (..., 1, TOKEN_BLOCKS * 4 * width)


class CodeTables(NamedTuple):
    inputs: Tensor  # (code and then MASK, width)
    outputs: Tensor  # (width, code)
    biases: Tensor  # (code)


def shapes(dof: int, probes: int, width: int) -> dict[str, tuple[int, int]]:
    """Of the linear layers."""
    half, postures, obstacles = width // 2, 8 * dof + 3 * KEY_POINTS, 4 * KEY_POINTS + 6 + dof
    layers = {
        "ends.in": (3 * dof, width),
        "ends.out": (width, width),
        "obstacles": (obstacles, half),
        "view.in": (postures + 3 * probes + half, 2 * width),
        "view.out": (2 * width, width),
        "view.modulation": (width, VIEW_BLOCKS * 4 * width),
        "token.modulation": (width, TOKEN_BLOCKS * 4 * width),
        "codes.in": (dof, width),
        "codes.out": (width, 2 * width + 1),
    }
    for name in [f"view{i}" for i in range(VIEW_BLOCKS)] + [f"token{i}" for i in range(TOKEN_BLOCKS)]:
        layers |= {f"{name}.attend": (width, 3 * width), f"{name}.merge": (width, width)}
        layers |= {f"{name}.feed.in": (width, 2 * width), f"{name}.feed.out": (2 * width, width)}
    return layers


def _blocks(net: Layers, name: str, count: int, x: Tensor, modulations: Tensor) -> Tensor:
    """Encoder blocks whose norms the condition scales and shifts (AdaLN)."""
    width = x.shape[-1]
    parts = iter(net.split(modulations, 4 * count))
    for block in (f"{name}{index}" for index in range(count)):
        mixed = net.linear(f"{block}.attend", net.normalised(x) * (1 + next(parts)) + next(parts))
        heads = [part.reshape(-1, TOKENS, HEADS, width // HEADS).swapaxes(1, 2) for part in net.split(mixed, 3)]
        x = x + net.linear(f"{block}.merge", net.attend(*heads).swapaxes(1, 2).reshape(x.shape))
        x = x + net.perceptron(f"{block}.feed", net.normalised(x) * (1 + next(parts)) + next(parts))
    return x


def read_view(net: Layers, view: View) -> Context:
    start, goal = view.ends[..., :1, :], view.ends[..., 1:, :]
    condition = net.perceptron("ends", net.joined([start, goal, goal - start]))
    obstacles = net.relu(net.largest(net.linear("obstacles", view.obstacles), -2))
    since_start = view.hits.cumsum(-2)
    until_goal = since_start[..., -1:, :] - since_start + view.hits
    hits = [(4 * hits).clip(0, 1) - 0.5 for hits in (0.5 * view.hits, since_start, until_goal)]
    x = net.perceptron("view", net.joined([view.postures, *hits, obstacles])) + net["positions"] + condition
    x = _blocks(net, "view", VIEW_BLOCKS, x, net.linear("view.modulation", net.normalised(condition)))
    return Context(x, net.linear("token.modulation", net.normalised(x.mean(-2)))[..., None, :])


def code_tables(net: Layers) -> CodeTables:
    """Functions of the codes' embeddings, so that what is learned of one code carries over to its neighbours."""
    table, width = net.perceptron("codes", 3 * net["tokenizer.codes"]), net["mask"].shape[0]
    inputs = net.joined([table[:, :width].T, net["mask"][:, None]]).T
    return CodeTables(inputs, table[:, width:-1].T * (2 / width**0.5), 4 * table[:, -1] + net["code_biases"])


def read_tokens(net: Layers, tables: CodeTables, context: Context, tokens: Tensor) -> Tensor:
    """Shaped (..., token, width)."""
    x = _blocks(net, "token", TOKEN_BLOCKS, context.features + net.rows(tables.inputs, tokens), context.modulations)
    return net.normalised(x)


def logits(tables: CodeTables, features: Tensor) -> Tensor:
    """For rows of `read_tokens`, shaped (row, code)."""
    return features @ tables.outputs + tables.biases
