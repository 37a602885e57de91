"""Timing and tables for the benchmarks."""

import subprocess
import sys
import time
from textwrap import dedent

from benchmarks.data import OUTPUT


def best_time(function, repeats=3):
    """Give the shortest of ``repeats`` runs, in seconds, after one that compiles."""
    function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(title, header, rows):
    """Print Markdown, row by row as ``rows`` yields them."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def run_sections(*sections):
    """Run the functions named on the command line, or all of them."""
    table = {section.__name__.removesuffix("_section"): section for section in sections}
    if not set(sys.argv[1:]) <= set(table):
        sys.exit(f"Name any of these sections: {', '.join(table)}")
    for name in sys.argv[1:] or table:
        table[name]()


def peak_megabytes(script):
    """Give the peak resident memory of a new Python process that runs ``script``."""
    report = (
        "\nprint([line for line in open('/proc/self/status') if 'VmHWM' in line][0].split()[1])"
    )
    output = subprocess.check_output([sys.executable, "-c", dedent(script) + report], text=True)
    return int(output.split()[-1]) / 1024


def save_figure(figure, name):
    OUTPUT.mkdir(exist_ok=True)
    figure.savefig(OUTPUT / f"{name}.png", dpi=100)
