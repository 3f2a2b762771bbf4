"""The other end of `Site.call`: a line of JSON in, a line of JSON out."""

import gc
import json
import sys
from contextlib import redirect_stdout

from django.db import connection
from django.utils.module_loading import import_string

from evalsite.site import open_site

if __name__ == "__main__":
    gc.set_threshold(20_000)  # as in tests/speed.py
    open_site()
    for line in sys.stdin:
        name, arguments = json.loads(line)
        with redirect_stdout(sys.stderr):
            result = import_string(name if "." in name else f"tests.production.inside.{name}")(**arguments)
        connection.close()
        print(json.dumps(result, default=str), flush=True)
