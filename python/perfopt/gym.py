"""A sweep as a Gymnasium environment. Importing this registers "perfopt/Design-v0"."""

import math
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ._command import Option, Spec
from ._space import DesignSpace, Evaluation

__all__ = ["DesignEnv"]

_DECADES = 20.0


def _decades(figure: float) -> float:
    return max(-_DECADES, min(_DECADES, math.log10(max(figure, 10**-_DECADES))))


class DesignEnv(gymnasium.Env[dict[str, Any], NDArray[np.int64]]):
    """Each step tries one point, and an episode is `steps` long.

    An action holds the place of each varied key's value. The observation has that
    `point`, whether it is `feasible`, and the common logarithm of its `objectives`.

    The reward is the mean of those logarithms, each negated if its goal is minimised.
    So a point that is ten times better in every goal earns 1 more. A point that is not
    feasible earns -20, which is the least. `reward` replaces that rule.
    """

    def __init__(
        self,
        sweep: Spec,
        *,
        steps: int = 32,
        reward: Callable[[Evaluation], float] | None = None,
        render_mode: None = None,
        **options: Option,
    ) -> None:
        if steps < 1:
            raise ValueError(f"an episode needs at least one step, found {steps}")
        if render_mode is not None:
            raise ValueError("this environment draws nothing; leave render_mode out")
        self.space = DesignSpace(sweep, **options)
        self._steps, self._taken = steps, 0
        self._reward = reward or self._mean_decades
        self._lengths = [len(values) for values in self.space.axes.values()]
        self.action_space = spaces.MultiDiscrete(self._lengths)
        self.observation_space = spaces.Dict(
            point=spaces.MultiDiscrete(self._lengths),
            feasible=spaces.Discrete(2),
            objectives=spaces.Box(-_DECADES, _DECADES, (len(self.space.goals),)),
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Starts at a random point."""
        super().reset(seed=seed)
        self._taken = 0
        point = self.np_random.integers(self._lengths)
        return self._observe(point, self.space.evaluate(point.tolist()))

    def step(
        self, action: NDArray[np.int64]
    ) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        evaluation = self.space.evaluate(np.asarray(action).tolist())
        observation, info = self._observe(action, evaluation)
        self._taken += 1
        is_over = self._taken >= self._steps
        return observation, float(self._reward(evaluation)), False, is_over, info

    def close(self) -> None:
        self.space.close()

    def _observe(
        self, point: NDArray[np.int64], evaluation: Evaluation
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        figures = evaluation.objectives or [1.0] * len(self.space.goals)
        observation = {
            "point": np.array(point, dtype=np.int64),
            "feasible": np.int64(evaluation.feasible),
            "objectives": np.array([*map(_decades, figures)], dtype=np.float32),
        }
        return observation, {"evaluation": evaluation}

    def _mean_decades(self, evaluation: Evaluation) -> float:
        if evaluation.objectives is None or evaluation.unmet:
            return -_DECADES
        return sum(
            _decades(figure) * (1 if goal.maximize else -1)
            for goal, figure in zip(
                self.space.goals, evaluation.objectives, strict=True
            )
        ) / len(self.space.goals)


gymnasium.register("perfopt/Design-v0", entry_point="perfopt.gym:DesignEnv")
