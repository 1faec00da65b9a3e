import pytest

from arena.research.sweep import batches


def test_workers_that_die_as_they_start_do_not_hide_the_interruption(monkeypatch):
    died = []

    def dies(*arguments):
        died.append(arguments)
        raise RuntimeError("a worker was stopped")

    monkeypatch.setattr(batches, "play_batch", dies)
    with pytest.raises(KeyboardInterrupt), batches.workers_starting([], jobs=1):
        raise KeyboardInterrupt
    assert died
