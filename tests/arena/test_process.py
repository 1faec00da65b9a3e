import subprocess
import sys

SCRIPT = """
import sys
from arena.process import hide_scikit_learn
hide_scikit_learn()
import xgboost
assert "sklearn" not in sys.modules and "scipy.stats" not in sys.modules
from importlib.util import find_spec
assert find_spec("sklearn")
"""


def test_a_command_loads_xgboost_without_scikit_learn_which_all_else_still_finds():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
