import subprocess
import sys
from pathlib import Path

TICKETS = Path(__file__).parents[1] / "examples" / "tickets.csv"
RUN = f"""
import sys, docsort
print(docsort.cluster({str(TICKETS)!r}, encoder=None).labels)
print({{"numba.np.linalg", "scipy.linalg", "scipy.special", "sklearn"}} & set(sys.modules))
"""


def test_cached_kernels_answer_the_same_without_the_compiler_or_its_imports():
    def run():
        done = subprocess.run([sys.executable, "-c", RUN], capture_output=True, check=True)
        return done.stdout.splitlines()

    (first, _), (second, imported) = run(), run()
    assert first == second
    assert imported == b"set()"
