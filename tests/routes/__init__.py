"""Who may use each route. Every module here has a ROUTES table, and test_routes.py walks them all."""

from collections.abc import Callable
from dataclasses import dataclass

# Each level lets in the visitors that it lists. An annotator is anonymous but for the secret in their link.
PUBLIC = ("anonymous", "annotator", "outsider", "lead", "admin", "site admin")
SIGNED_IN = PUBLIC[2:]
LEAD = PUBLIC[3:]
ADMIN = PUBLIC[4:]
SITE_ADMIN = PUBLIC[5:]


@dataclass
class Route:
    who: tuple[str, ...]
    # From the world of test_routes.py to the route's arguments. It may make more things in world.project.
    arguments: Callable = lambda world: []
    # Every method that the route answers, separated by spaces.
    methods: str = "get"
