"""Turns the JSON of clblas-bench into charts and Markdown tables. Needs Matplotlib 3.6.

Every figure is kept in a data file beside the page, so new results replace only their own sets.
"""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from urllib.parse import quote

import results
import tables

BEGIN = "<!-- begin results: written by bench/plot -->"
END = "<!-- end results -->"


def with_results(page: str, text: str) -> str:
    """Replaces what lies between the page's markers, or appends the text if it has none."""
    before, found_begin, rest = page.partition(BEGIN)
    _, found_end, after = rest.partition(END)
    if found_begin and not found_end:
        raise ValueError(f"the page has no line {END} after {BEGIN}")
    if not found_begin:
        before, after = (page.rstrip() + "\n\n").lstrip(), "\n"
    return f"{before}{BEGIN}\n\n{text}\n{END}{after}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 bench/plot", description=__doc__)
    parser.add_argument("json", nargs="*", type=Path, help="files from clblas-bench --json")
    parser.add_argument("--out", required=True, type=Path, help="the folder for the charts")
    parser.add_argument(
        "--page", type=Path, help="the page whose tables to rewrite; results.md in OUT by default"
    )
    arguments = parser.parse_args()
    page: Path = arguments.page or arguments.out / "results.md"
    data = page.with_suffix(".data.json")
    if not arguments.json and not data.exists():
        parser.error(f"name a file of results, since there is no {data}")
    try:
        import charts  # Only here, so that --help works without Matplotlib.
    except ImportError as error:
        sys.exit(f"{error}: install python3-matplotlib, or pip install matplotlib")
    try:
        devices = results.load(([data] if data.exists() else []) + arguments.json)
        link = quote(Path(os.path.relpath(arguments.out, page.parent)).as_posix())
        text = tables.markdown(devices, "" if link == "." else link + "/")
        text = with_results(page.read_text(encoding="utf-8") if page.exists() else "", text)
        arguments.out.mkdir(parents=True, exist_ok=True)
        charts.draw(devices, arguments.out)
        data.write_text(results.data_file(devices), encoding="utf-8")
        page.write_text(text, encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
