"""Importing this module makes a process ready for any job."""

import gc
from importlib import import_module

import django
from django.conf import settings

from core.garbage_collection import collecting_rarely

with collecting_rarely():
    django.setup()
    import_module(settings.ROOT_URLCONF)
# The collector would otherwise touch, and so copy, all the memory that forked runners share.
gc.freeze()
