import os

from models import forecasters
from models.forecaster import is_imported


def test_a_forecaster_that_is_added_to_a_running_process_is_not_taken_for_imported_forecasts(tmp_path, monkeypatch):
    monkeypatch.setattr(forecasters, "__path__", [*forecasters.__path__, str(tmp_path)])
    os.utime(tmp_path, (0, 0))
    assert is_imported("newcomer")
    (tmp_path / "newcomer.py").touch()
    assert not is_imported("newcomer")
