"""Which bodies may touch: MoveIt's allowed collision matrix."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

Pair = tuple[str, str]


def pair(a: str, b: str) -> Pair:
    return (a, b) if a <= b else (b, a)


@dataclass(frozen=True, eq=False)
class AllowedContacts:
    """A pair's own entry wins. Failing that the defaults of its names apply, and all that exist must allow it."""

    entries: Mapping[Pair, bool] = field(default_factory=dict)
    defaults: Mapping[str, bool] = field(default_factory=dict)

    def allows(self, a: str, b: str) -> bool:
        if (entry := self.entries.get(pair(a, b))) is not None:
            return entry
        defaults = [self.defaults[name] for name in (a, b) if name in self.defaults]
        return bool(defaults) and all(defaults)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.defaults).union(*self.entries)

    @cached_property
    def key(self) -> tuple[frozenset[object], frozenset[object]]:
        return frozenset(self.entries.items()), frozenset(self.defaults.items())

    def with_pairs(self, pairs: Iterable[Pair], allowed: bool = True) -> "AllowedContacts":
        return AllowedContacts({**self.entries, **{pair(*names): allowed for names in pairs}}, self.defaults)

    def without(self, names: Iterable[str]) -> "AllowedContacts":
        """With the pair entries of these names removed. As in MoveIt, their defaults stay."""
        if not (gone := self.names.intersection(names)):
            return self
        return AllowedContacts(
            {key: entry for key, entry in self.entries.items() if gone.isdisjoint(key)}, self.defaults
        )
