"""An increment with libtacho, beside an atomic add, PCP's mmv_inc and prometheus-cpp."""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from bench.harness import options, report
from bench.harness.report import Target

ROOT = Path(__file__).resolve().parents[1]
PEERS = ["mmv_inc", "prometheus-cpp"]
# Two threads that do not run at once do not contend.
LEAST_OVERLAP = 0.9
# What a second thread may cost and still be called no slower: trials differ by as much.
NOISE = 1.1


def compile_program(build: Path, folder: Path) -> Path:
    """Debian has prometheus-cpp only as a shared library. The other two are linked statically."""
    subprocess.run(["g++", "-O2", "-falign-loops=64", "-pthread", f"-I{ROOT}/lib",
                    str(ROOT / "bench/counter.cpp"), str(build / "lib/libtacho.a"),
                    "-l:libpcp_mmv.a", "-lpcp", "-lprometheus-cpp-core",
                    "-o", str(folder / "counter")], check=True)
    return folder / "counter"


def measure(program: Path, counts: int, trials: int) -> dict[tuple[str, int], float]:
    """The median cost of an increment, by library and number of threads."""
    (program.parent / "mmv").mkdir()
    env = {"TACHO_APP_DIR": str(program.parent), "PCP_TMP_DIR": str(program.parent)}
    output = subprocess.run([str(program), str(counts), str(trials)], env=os.environ | env,
                            check=True, stdout=subprocess.PIPE, text=True).stdout
    costs: dict[tuple[str, int], list[float]] = defaultdict(list)
    for name, threads, cost_ns, overlap in map(str.split, output.splitlines()):
        is_fair = threads == "1" or float(overlap) >= LEAST_OVERLAP
        costs[name, int(threads)] += [float(cost_ns)] if is_fair else []
    if not all(costs.values()):
        raise SystemExit("two threads never had a processor each: use a quiet machine with two")
    return {key: median(values) for key, values in costs.items()}


def main(build: Path, folder: Path, counts: int, trials: int) -> bool:
    report.print_machine()
    cost = measure(compile_program(build, folder), counts, trials)
    report.print_table([["CPU ns an increment", "1 thread", "2 threads"]] + [
        [name, f"{cost[name, 1]:.2f}", f"{cost[name, 2]:.2f}"]
        for name in ["tacho_add", "switched-off", "atomic", *PEERS]])
    print("\nswitched-off touches no memory: what a second thread costs it is the machine's doing.")

    alone = cost["tacho_add", 1] / cost["atomic", 1]
    second = cost["tacho_add", 2] / cost["tacho_add", 1]
    leads = {peer: cost[peer, 2] / cost["tacho_add", 2] for peer in PEERS}
    return report.print_targets([
        Target("against an uncontended atomic add", f"{alone:.2f}", "<= 1", alone <= 1),
        Target("2 threads against 1", f"{second:.2f}", f"<= {NOISE}", second <= NOISE),
        *(Target(f"times faster than {peer}, 2 threads", f"{lead:.1f}", ">= 4", lead >= 4)
          for peer, lead in leads.items()),
    ])


if __name__ == "__main__":
    parser = options.parser("counter", __doc__)
    parser.add_argument("--counts", type=options.count, default=2_000_000,
                        help="in a trial (2000000)")
    parser.add_argument("--trials", type=options.count, default=100, help="of each (100)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments.build, Path(scratch), arguments.counts, arguments.trials))
