"""The iteration that finds pre-images. Each row of Z is a problem of its own."""

from collections.abc import Callable

import numpy as np


@np.errstate(divide="ignore", invalid="ignore")  # where all weights vanish, no step is taken
def fixed_point(
    update: Callable, Z: np.ndarray, gamma: np.ndarray, unit: float, accelerate: bool = False
) -> np.ndarray:
    """Step towards the target of `cost, target = update(Z, gamma)`, until z is fixed.

    Negative weights can make a step overshoot, so one that does not help is halved. `accelerate`
    takes Barzilai-Borwein strides. Steps count as small against the length `unit`.
    """
    Z, stride, active = Z.astype(float), np.ones(len(Z)), np.arange(len(Z))
    cost, target = update(Z, gamma)
    steps, tolerance = (1000, 1e-8) if accelerate else (200, 1e-6)
    for _ in range(steps):
        step = stride[active, None] * (target[active] - Z[active])
        new_cost, new_target = update(Z[active] + step, gamma[active])
        better, squares = new_cost < cost[active], np.vecdot(step, step)
        if accelerate:
            bend = np.vecdot(step, step + target[active] - new_target)
            stride[active[better]] = np.where(bend > 0, squares / bend, 2 * stride[active])[better]
        stride[active[~better]] /= 2
        Z[moved := active[better]] += step[better]
        cost[moved], target[moved] = new_cost[better], new_target[better]
        if not len(active := active[squares > (tolerance * unit) ** 2]):
            break
    return Z
