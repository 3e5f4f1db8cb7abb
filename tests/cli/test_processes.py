import os
import signal
import time

import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.base.processes import CAN_FORK, share_out

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="the work is a closure")


def with_a_helper(tmp_path, in_helper):
    """Two jobs, of which the helper is sure to get one."""
    parent, started = os.getpid(), tmp_path / "started"

    def work(job):
        if os.getpid() != parent:
            started.touch()
            return in_helper(job)
        while not started.exists():
            time.sleep(0.01)
        return job * 2

    return dict(share_out(work, [3, 4], 2))


def test_each_job_is_done_once(tmp_path):
    assert with_a_helper(tmp_path, lambda job: job * 2) == {0: 6, 1: 8}


def test_a_helpers_error_is_raised(tmp_path):
    with pytest.raises(ZeroDivisionError):
        with_a_helper(tmp_path, lambda job: job / 0)


def test_a_killed_helper_is_an_error_and_no_partial_result(tmp_path):
    with pytest.raises(SkillhoneError, match="was killed"):
        with_a_helper(tmp_path, lambda job: os.kill(os.getpid(), signal.SIGKILL))
