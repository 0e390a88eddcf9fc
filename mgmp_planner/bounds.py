"""The most input that is accepted. Each figure is well above real use; past it the refusal is quick."""

from .errors import InputError

MAX_OBJECTS = 200_000  # shapes in a scene
MAX_TRIANGLES = 10_000_000  # in one mesh
MAX_CELLS = 20_000_000  # occupied, in an octomap
MAX_MATRIX_NAMES = 5_000  # in an allowed collision matrix
MAX_HELD = 200  # attached objects
MAX_CONSTRAINTS = 200  # in one goal, or on the path
MAX_SEED_POINTS = 20_000
MAX_LINKS = 2_000
MAX_LENGTH = 1e7  # metres or radians, for any coordinate or size
MAX_FILE_BYTES = 512 * 2**20
MAX_FILE_FIELDS = 30_000_000  # fields and lists in a YAML or JSON file; each costs about 100 bytes once parsed
MAX_NESTING = 64
MAX_ALIASED_VALUES = 5_000_000  # that a YAML file's aliases stand for


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {what} is past the limit of {limit:,}")


def require_length(value: float, what: str) -> None:
    if not 0.0 <= value <= MAX_LENGTH:
        raise InputError(f"{what} must be between 0 and {MAX_LENGTH:g}, not {value}")


def require_coordinate(value: float, what: str) -> None:
    if not abs(value) <= MAX_LENGTH:
        raise InputError(f"{what} must be a finite number within ±{MAX_LENGTH:g}, not {value}")
