import argparse

from core.progress import silent
from evalsite.site import open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The demo has no options."""


def run(arguments: argparse.Namespace) -> None:
    open_site()

    from accounts.links import public_url
    from evalsite.demo import demo_annotator, demo_project
    from evalsite.demo.project import build_demo

    project = demo_project()
    build_demo(project, silent)
    print(f"The project “{project}” is ready. While the site is being served (evalsite serve, or ./run):")
    if annotator := demo_annotator(project):
        print(f"  annotate, with no account:  {public_url(annotator.path)}")
    print(f"  see the simulated results:  {public_url(project.get_absolute_url())}")
