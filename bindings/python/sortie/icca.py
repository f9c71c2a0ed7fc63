"""iCCA's planner and risk analyser around an agent of the user's."""

import os
import warnings
from typing import Literal

import gymnasium
import numpy as np

from ._errors import BadInput, whole
from ._library import library
from ._planner import Planner
from ._session import Changes, Handle, Session
from .gym import Action, Env, Info, Observation

_RULES = {None: -1, "fuel": 0, "search": 1, "none": 2}  # SortieRiskRule


def _share(name: str, value: float | None, high: float) -> float:
    if value is not None and not 0 <= value <= high:
        raise BadInput(f"{name} must be from 0 to {high}, not {value!r}")
    return -1 if value is None else value


class Safe(
    gymnasium.Wrapper[Observation, Action, Observation, Action],
    gymnasium.utils.RecordConstructorArgs,
):
    """Flies the planner's order in place of any that the risk analyser rejects.

    `info` gains `planned`, the planner's action for the new state, and after a step `flown` and
    `overridden`. `penalty` comes off the reward for each override, but never off info["return"]."""

    def __init__(
        self,
        env: gymnasium.Env[Observation, Action],
        planner: str | os.PathLike[str] | Planner | None = None,
        *,
        risk: Literal["fuel", "search", "none"] | None = None,
        reserve: float | None = None,
        tolerance: float | None = None,
        samples: int | None = None,
        penalty: float = 0,
        believe: Changes = None,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self,
            _disable_deepcopy=True,
            planner=planner,
            risk=risk,
            reserve=reserve,
            tolerance=tolerance,
            samples=samples,
            penalty=penalty,
            believe=believe,
        )
        super().__init__(env)
        if not isinstance(env.unwrapped, Env):
            raise BadInput(f"Safe wraps a sortie.gym.Env, not {env}")
        if risk not in _RULES:
            raise BadInput(f"risk must be fuel, search or none, not {risk!r}")
        self.penalty = penalty
        self._inner = env.unwrapped
        batch = self._inner.batch
        scenario = batch._session.json(library.sortie_session_scenario)
        rule = risk or ("search" if scenario.get("sams") else "fuel")
        for name, value, owner in (
            ("reserve", reserve, "fuel"),
            ("tolerance", tolerance, "search"),
            ("samples", samples, "search"),
        ):
            if value is not None and rule != owner:
                warnings.warn(f'{name} has no effect unless risk is "{owner}"', stacklevel=2)
        self._session = Session(scenario, believe=believe)
        address = self._session.call(
            library.sortie_guard_open,
            batch._handle,
            self._session.name(planner),
            _RULES[risk],
            _share("reserve", reserve, 1),
            _share("tolerance", tolerance, len(batch.uavs)),
            -1 if samples is None else whole("samples", samples, 1, 10**6),
        )
        self._guard = Handle(
            address, library.sortie_guard_close, self._session.handle, batch._handle
        )
        self._advised: object = None  # the batch's last step, once the planner has seen it

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, {**info, "planned": self._advise()}

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, Info]:
        proposed = self._inner._checked(action)[0]
        if self._advised is not self._inner.batch._last:  # it was stepped behind our back
            self._advise()
        flown = proposed.copy()
        self._session.check(library.sortie_guard_filter(self._guard, flown.ctypes.data))
        # A UAV that is busy, dead or stuck at its base has no choice to override.
        masks = self._inner.action_masks().reshape(len(flown), -1)
        overridden = (flown != proposed) & masks[:, 1:].any(axis=1)
        observation, reward, ended, truncated, info = self.env.step(flown)
        info = {**info, "planned": self._advise(), "flown": flown, "overridden": overridden}
        reward = float(reward) - self.penalty * int(overridden.sum())
        return observation, reward, ended, truncated, info

    def _advise(self) -> Action:
        planned = np.empty(self._inner.batch._masks_shape[1], np.int64)
        self._session.check(library.sortie_guard_advise(self._guard, planned.ctypes.data))
        self._advised = self._inner.batch._last
        return planned
