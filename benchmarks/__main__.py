"""Run docsort beside its peers: python -m benchmarks CORPORA [SUITE[:FUNCTION] ...]

A suite is a module in benchmarks/suites. Each of its `bench_*` functions prints a table.
"""

import argparse
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import suites
from benchmarks.harness import Bench


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="folder of Parquet corpora")
    parser.add_argument("suites", nargs="*", default=known, help=", ".join(known))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.corpora.resolve(), Path(scratch), options.repeats)
        for wanted in options.suites:
            suite, _, only = wanted.partition(":")
            module = import_module(f"benchmarks.suites.{suite}")
            for name, function in list(vars(module).items()):
                if name == f"bench_{only}" or (not only and name.startswith("bench_")):
                    function(bench)


if __name__ == "__main__":
    main()
