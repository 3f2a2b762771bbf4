import argparse

from core.errors import Refusal
from evalsite.site import open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="the account's name; by default the site's admin")


def run(arguments: argparse.Namespace) -> None:
    open_site()
    from accounts.credentials import link_lifetime, sign_in_path
    from accounts.links import public_url
    from accounts.models import User

    active = User.objects.filter(is_active=True).order_by("id")
    wanted = {"username": arguments.name} if arguments.name else {"is_superuser": True}
    if not (user := active.filter(**wanted).first()):
        names = ", ".join(active.values_list("username", flat=True)[:20])
        raise Refusal(
            f"There is no such account. {f'There are: {names}.' if names else 'Run evalsite setup.'}"
        )
    link = public_url(sign_in_path(user))
    print(f"Sign in as {user} with this one-use link, within {link_lifetime()}:\n  {link}")
