"""`python -m mgmp_planner` is the `mgmp` command."""

import sys

from .cli import main

sys.exit(main())
