import pytest

from arena.service.doctor import run_checks


@pytest.mark.parametrize(
    ("source", "path", "status", "found", "mend"),
    [
        ("MLB Stats API", "/schedule", 406, "hosting providers' addresses.", "Run the arena on another host"),
        ("ESPN", "/scoreboard", 403, "from a data centre.", "Set ARENA_PROJECT_URL"),
    ],
)
def test_the_doctor_tells_a_refusal_of_this_host_from_an_outage(arena, service, source, path, status, found, mend):
    service.answers[path] = (status, {}, {})
    arena.settings.arena_feeds = service.url
    [finding] = [finding for finding in run_checks(arena.settings) if finding.check == source]
    assert finding.state == "fail"
    assert finding.found.endswith(found) and finding.mend.startswith(mend)
