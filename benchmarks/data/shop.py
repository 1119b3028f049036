"""A year of a wholesaler's orders: about 540,000 lines, with long baskets, returns and postage.

Products come in ranges, such as one mug in six colours, and a buyer often takes most of a range.
"""

from pathlib import Path

import numpy as np

_ORDERS, _RANGES, _MOST_VARIANTS = 20_000, 1_100, 12
_RETURNS, _POSTAGE = 0.02, 0.3
_COLOURS = (
    *("red", "blue", "green", "pink", "white", "ivory"),
    *("black", "grey", "gold", "silver", "mint", "plum"),
)
_THINGS = ("mug", "bag", "lantern", "marker", "frame", "tin", "candle", "apron", "bowl", "clock")


def write_shop(path: Path, seed: int = 1) -> None:
    rng = np.random.default_rng(seed)
    variants = np.minimum(rng.geometric(0.28, _RANGES), _MOST_VARIANTS)
    together = rng.uniform(0.2, 0.9, _RANGES)
    popularity = 1 / (np.arange(_RANGES) + 25)
    sizes = np.clip(rng.lognormal(1.85, 1.1, _ORDERS), 1, 300).astype(int)
    chosen = rng.choice(_RANGES, sizes.sum(), p=popularity / popularity.sum())
    orders = np.repeat(np.arange(_ORDERS), sizes)
    is_taken = rng.random((len(chosen), _MOST_VARIANTS)) < together[chosen, None]
    is_taken &= np.arange(_MOST_VARIANTS) < variants[chosen, None]
    is_taken[np.arange(len(chosen)), rng.integers(variants[chosen])] = True
    rows, colours = np.nonzero(is_taken)
    quantities = rng.integers(1, 25, len(rows))
    is_return = rng.random(_ORDERS) < _RETURNS
    lines = [
        f"{order},{_COLOURS[colour]} {_THINGS[kind % len(_THINGS)]} {kind},"
        f"{-quantity if is_return[order] else quantity}\n"
        for order, kind, colour, quantity in zip(
            *(each.tolist() for each in (orders[rows], chosen[rows], colours, quantities)),
            strict=True,
        )
    ]
    lines += [f"{order},postage,1\n" for order in np.flatnonzero(rng.random(_ORDERS) < _POSTAGE)]
    path.write_text("order,product,quantity\n" + "".join(lines))
