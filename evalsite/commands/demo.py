import argparse

from core.progress import silent
from evalsite.site import open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The demo has no options."""


def run(arguments: argparse.Namespace) -> None:
    open_site()
    from django.conf import settings

    from evalsite.demo import demo_annotator, demo_project
    from evalsite.demo.project import build_demo

    project = demo_project()
    build_demo(project, silent)
    address = settings.PUBLIC_URL or "http://127.0.0.1:8000"
    print(f"The project “{project}” is ready. While the site is being served (evalsite serve, or ./run):")
    if annotator := demo_annotator(project):
        print(f"  annotate, with no account:  {address}{annotator.path}")
    print(f"  see the simulated results:  {address}{project.get_absolute_url()}")
