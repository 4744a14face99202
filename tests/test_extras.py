"""rtwin with its own dependencies alone."""

import subprocess
import sys

OPTIONAL = "sklearn statsmodels numba matplotlib hypothesis xdist PIL polars lifelines joblib rpy2"
USE = f"""
import importlib, sys
sys.modules.update(dict.fromkeys({OPTIONAL!r}.split()))
import pandas as pd, rtwin

for name in rtwin.__all__:
    getattr(rtwin, name)
cli = importlib.import_module("rtwin.cli")
for command in cli.COMMANDS:
    cli._module_of(command)
fit = rtwin.r("plot(cars); lm(dist ~ speed, cars)")
rtwin.check(fit["estimate"], pd.Series({{"Intercept": -17.5790948905, "speed": 3.9324087591}}))
try:
    import rtwin.strategies
except ImportError as error:
    print(error)
"""


def test_the_core_needs_no_extra_and_a_feature_names_its_own(tmp_path):
    done = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert 'pip install "rtwin[hypothesis]"' in done.stdout
