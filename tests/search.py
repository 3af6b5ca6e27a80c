"""How hard the property tests search. `SEARCH=10 make test` tries ten times as many cases."""

import os

SEARCH = int(os.environ.get("SEARCH", "1"))
