"""Plans in a browser, by dragging goals and obstacles. It needs the `viewer` extra."""

from ..extras import import_extra

import_extra("viser", "viewer")

from .app import Viewer  # noqa: E402

__all__ = ["Viewer"]
