"""Every setting, declared once for Python, the command line and ROS parameters."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any

from . import values
from .errors import InputError, unknown

STARTS = ("seed", "last", "line", "guesses", "sampler")
_CONVERTERS: dict[type, Any] = {int: values.integer, float: values.number, bool: values.flag, str: values.text}


def option(default: Any, description: str, low: float | None = None, high: float | None = None, **more: bool) -> Any:
    """A dataclass field with its meaning and bounds. With `fixed=True`, a node reads it once, at start-up."""
    return field(default=default, metadata={"description": description, "low": low, "high": high, **more})


def checked_option(entry: Field[Any], given: Any, kind: str) -> Any:
    """The value, which may be given as text, if it has the option's type and lies within its bounds."""
    value = _CONVERTERS[type(entry.default)](given, f"{kind} {entry.name}")
    low, high = entry.metadata["low"], entry.metadata["high"]
    if low is not None and not low <= value <= high:
        raise InputError(f"{kind} {entry.name} must be between {low:g} and {high:g}, not {value}")
    return value


@dataclass(frozen=True)
class Settings:
    seed: int = option(0, "The same request, scene and seed give the same trajectory.", 0, 2**53)
    clearance: float = option(
        0.0, "Metres kept from every world object, or what the start or goal has from it if that is less.", 0.0, 1.0
    )
    margin: float = option(0.006, "Metres sought beyond the clearance, where there is room.", 0.0005, 0.5)
    limit_tolerance: float = option(0.01, "How far a start may lie past a joint's limit.", 0.0, 0.1)
    resolution: float = option(1 / 32, "Radians between states that the search checks.", 0.001, 0.5)
    sampler_step: float = option(0.8, "RRT-Connect's step towards a sample, in radians.", 0.01, 10.0)
    starts: str = option(
        "seed,line,guesses,sampler",
        "What CHOMP, STOMP and TrajOpt start from, in order: any of seed, last, line, guesses and sampler.",
    )
    guesses: int = option(6, "Guesses tried before the next start. As the last start, they go on.", 1, 10_000)
    line_tolerance: float = option(
        0.0005, "Metres that a Cartesian move may stray from its line; ten times as many radians.", 1e-4, 0.1
    )
    priors: str = option("", "A prior's file, or a folder of them, preferred to the bundled priors.")
    auto_prior: bool = option(True, "Whether `auto` also asks a prior that fits, where a detour makes that pay.")
    candidates: int = option(20, "Routes that MGMP draws at once.", 1, 256)

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, checked_option(setting, getattr(self, name), "setting"))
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


SETTINGS: dict[str, Field[Any]] = {setting.name: setting for setting in fields(Settings)}
