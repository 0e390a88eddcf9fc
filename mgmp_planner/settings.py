"""Every setting, declared once for Python, the command line and ROS parameters."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any

from . import values
from .errors import InputError, unknown

STARTS = ("seed", "last", "line", "guesses", "sampler")


def _setting(default: Any, description: str, low: float | None = None, high: float | None = None) -> Any:
    return field(default=default, metadata={"description": description, "low": low, "high": high})


@dataclass(frozen=True)
class Settings:
    seed: int = _setting(0, "The same request, scene and seed give the same trajectory.", 0, 2**53)
    clearance: float = _setting(
        0.0, "Metres kept from every world object, or what the start or goal has from it if that is less.", 0.0, 1.0
    )
    margin: float = _setting(0.006, "Metres sought beyond the clearance, where there is room.", 0.0005, 0.5)
    limit_tolerance: float = _setting(0.01, "How far a start may lie past a joint's limit.", 0.0, 0.1)
    resolution: float = _setting(1 / 32, "Radians between states that the search checks.", 0.001, 0.5)
    sampler_step: float = _setting(0.8, "RRT-Connect's step towards a sample, in radians.", 0.01, 10.0)
    starts: str = _setting(
        "seed,line,guesses,sampler",
        "What CHOMP, STOMP and TrajOpt start from, in order: any of seed, last, line, guesses and sampler.",
    )
    guesses: int = _setting(6, "Guesses tried before the next start. As the last start, they go on.", 1, 10_000)
    line_tolerance: float = _setting(
        0.0005, "Metres that a Cartesian move may stray from its line; ten times as many radians.", 1e-4, 0.1
    )
    priors: str = _setting("", "A prior's file, or a folder of them, preferred to the bundled priors.")
    auto_prior: bool = _setting(True, "Whether `auto` also asks a prior that fits, where a detour makes that pay.")
    candidates: int = _setting(20, "Routes that MGMP draws at once.", 1, 256)

    def __post_init__(self) -> None:
        for setting in SETTINGS.values():
            value = _CONVERTERS[type(setting.default)](getattr(self, setting.name), f"setting {setting.name}")
            low, high = setting.metadata["low"], setting.metadata["high"]
            if low is not None and not low <= value <= high:
                raise InputError(f"setting {setting.name} must be between {low:g} and {high:g}, not {value}")
            object.__setattr__(self, setting.name, value)
        for name in self.start_order:
            if name not in STARTS:
                raise unknown("start in setting starts:", name, STARTS)

    @property
    def start_order(self) -> list[str]:
        return self.starts.replace(",", " ").split() or [self.starts]

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with these settings, given by name as values or as text."""
        for name in changes.keys() - SETTINGS.keys():
            raise unknown("setting", name, SETTINGS)
        return replace(self, **changes)


_CONVERTERS: dict[type, Any] = {int: values.integer, float: values.number, bool: values.flag, str: values.text}
SETTINGS: dict[str, Field[Any]] = {setting.name: setting for setting in fields(Settings)}
