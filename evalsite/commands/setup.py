import argparse

from evalsite.site import open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Setting up has no options."""


def run(arguments: argparse.Namespace) -> None:
    open_site()
    from django.conf import settings

    from accounts.invitations import invite_first_admin

    print("The database is up to date.")
    if path := invite_first_admin():
        address = settings.PUBLIC_URL or "http://127.0.0.1:8000"
        print(f"Make the first account with this one-use link:\n  {address}{path}")
