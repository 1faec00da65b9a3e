import subprocess
import sys

SCRIPT = """
from arena.cli import main

def command():
    import xgboost
    assert xgboost.XGBClassifier(max_depth=2).get_params()["max_depth"] == 2

main._run = command
main.main()
"""


def test_a_forecaster_in_a_commands_process_can_use_xgboosts_scikit_learn_wrappers():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
