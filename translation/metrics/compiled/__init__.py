"""The metrics' inner loops. Importing one of these modules imports numba, so metrics do it in `measure`.

They release the GIL, or a job's heartbeat would starve, and are cached on disk. They use plain loops, because
each NumPy function that numba has to compile adds seconds to the first run.
"""
