"""Finds the priors that fit a group: the user's own first, then the bundled ones."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..errors import ErrorCode, InputError
from ..problem.arm import Arm
from ..recent import Recent
from .matching import Limb, limbs_with
from .model import Prior

BUNDLED_FOLDER = Path(__file__).with_name("weights")
_BUNDLED_FILES = sorted(BUNDLED_FOLDER.glob("*.safetensors"))
_loaded: Recent[Prior] = Recent(16)
_matched: Recent[list[Limb]] = Recent(256)


class Fit(NamedTuple):
    path: Path
    prior: Prior
    limbs: list[Limb]


def _own_priors(place: str) -> list[tuple[Path, Prior]]:
    """A file that has been written again is read again."""
    path = Path(place).expanduser()
    try:
        files = sorted(path.glob("*.safetensors")) if path.is_dir() else [path]
        keys = [(file, (status := file.stat()).st_mtime_ns, status.st_size) for file in files]
    except OSError as error:
        raise InputError(f"setting priors: cannot read {error.filename}: {error.strerror}") from error
    if not keys:
        raise InputError(f"setting priors: {path} holds no .safetensors file")
    return [(key[0], _loaded.get(key, partial(Prior.load, key[0]))) for key in keys]


def _fit(path: Path, prior: Prior, arm: Arm) -> Fit:
    return Fit(path, prior, _matched.get((prior, arm), lambda: limbs_with(arm, prior.kinematics)))


def own_fits(arm: Arm, place: str) -> list[Fit]:
    """Among the priors that the `priors` setting names."""
    return [fit for path, prior in (_own_priors(place) if place else ()) if (fit := _fit(path, prior, arm)).limbs]


def fits(arm: Arm, place: str) -> list[Fit]:
    """The preferred one first."""
    bundled = [(path, _loaded.get(path, partial(Prior.load, path))) for path in _BUNDLED_FILES]
    return own_fits(arm, place) + [fit for path, prior in bundled if (fit := _fit(path, prior, arm)).limbs]


def best_fit(arm: Arm, place: str) -> Fit:
    if found := fits(arm, place):
        return found[0]
    raise InputError(
        f"no prior fits the kinematics of group {arm.group.name!r}. Train one with `mgmp train --group {arm.group.name}"
        " --out FILE.safetensors` and your robot's options, then name that file in the setting `priors`;"
        " or choose a planner that needs none, such as auto",
        ErrorCode.PLANNING_FAILED,
    )
