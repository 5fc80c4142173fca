"""Sets each kernel's declared bytes beside the GPU's memory traffic, as Nsight Compute counts it.

Usage: python3 counters.py keel COMMAND ARGUMENT...
Choose a problem far larger than the GPU's cache, and take only a few steps.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

LEAST_BYTES = 1e8


def measure(command):
    """Gives the report's kernels, and the bytes counted within each NVTX range."""
    with tempfile.TemporaryDirectory() as folder:
        log, report = Path(folder, "counters.csv"), Path(folder, "report.json")
        options = "--nvtx --print-nvtx-rename kernel --csv --print-units base --cache-control none"
        options += " --clock-control none --metrics dram__bytes.sum --nvtx-include regex:.*/"
        subprocess.run(
            ["ncu", *options.split(), "--log-file", log, *command, "--profile-out", report.with_suffix("")],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        counted = Counter()
        for row in csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')):
            counted[row["Kernel Name"].split("/")[0]] += float(row["Metric Value"].replace(",", ""))
        return json.loads(report.read_text())["devices"][0]["kernels"], counted


def main():
    kernels, counted = measure(sys.argv[1:])
    print(f"{'kernel':<36} {'calls':>5} {'declared MB':>12} {'counted MB':>11} {'ratio':>6}")
    for kernel in kernels:
        name, calls, declared = kernel["name"], kernel["calls"], kernel["bytes"] or 0
        if declared >= LEAST_BYTES * calls and name in counted:
            traffic = counted[name]
            print(
                f"{name:<36} {calls:>5} {declared / calls / 1e6:>12.0f} {traffic / calls / 1e6:>11.0f}"
                f" {traffic / declared:>6.2f}"
            )
    if not any(kernel["name"] in counted for kernel in kernels):
        sys.exit(f"Nsight Compute counted none of the report's kernels, but: {list(counted)}")


if __name__ == "__main__":
    main()
