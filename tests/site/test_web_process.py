import os
import subprocess
import sys


def test_the_web_process_starts_without_the_slowest_libraries(tmp_path):
    code = (
        "import sys, evalsite.wsgi; from django.urls import reverse; reverse('home');"
        "print([name for name in ('torch', 'numba', 'scipy.stats') if name in sys.modules])"
    )
    environment = os.environ | {"EVALSITE_DATA_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "[]\n"
