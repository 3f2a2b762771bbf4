import gc
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from core.garbage_collection import collecting_rarely
from evalsite.environment import start_django
from web.write_lock import limit_waiting

start_django()
application = get_wsgi_application()

limit_waiting()
if settings.STORAGES["default"]["BACKEND"] == "evalsite.bucket.Bucket":
    from evalsite.bucket import Bucket, CircuitBreaker

    Bucket.breaker = CircuitBreaker()

# The views and matplotlib are imported now, so that no request waits for them, and the garbage collector need
# not walk them again.
with collecting_rarely():
    import_module(settings.ROOT_URLCONF)
    import_module("matplotlib.figure")
gc.freeze()
