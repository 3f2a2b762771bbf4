import threading

import pytest
from django.db import connection

from worker.execution import claim
from worker.models import Job


@pytest.mark.django_db(transaction=True)
def test_of_many_that_claim_a_job_at_once_one_gets_it(project):
    job = Job.objects.create(project=project, kind="count", queue="gpu")
    claims, barrier = [], threading.Barrier(6)

    def try_to_claim():
        barrier.wait()
        claims.append(claim(job.pk))
        connection.close()

    threads = [threading.Thread(target=try_to_claim) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [attempt is not None for attempt in claims].count(False) == 5
