"""Which troubles fail a job, and which it only goes on without."""

import pytest

from arena.run.day import steps
from tests.league import at


@pytest.mark.starts_from("three_days_url")
def test_the_lab_goes_on_without_the_embedding_model(arena):
    arena.settings.arena_embedding_model = "/no/such/model"
    run = steps.lab_job(at(arena, 3))
    assert "/no/such/model" in run.error and not run.has_failed


def test_a_model_that_cannot_be_trained_fails_its_job_and_a_dead_feed_does_not(arena):
    refit, news = steps.refit_job(arena), steps.news_job(arena)
    assert "Too little history" in refit.error and refit.has_failed
    assert "could not be reached" in news.error and not news.has_failed
