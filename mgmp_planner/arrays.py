"""The one array alias. Docstrings give shapes; unless they say otherwise, arrays are contiguous float64."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
