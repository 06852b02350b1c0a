"""Run the benchmarks that the manual names, and write their tables into it.

A page marks each place with `<!-- SCRIPT ARGUMENTS -->` and `<!-- end -->`.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from spacy_wsd_em.atomic import locked
from spacy_wsd_em.context.encoder.loading import RECOMMENDED

FOLDER = Path(__file__).resolve().parent
PAGES = [FOLDER.parent / "docs" / name for name in ("benchmarks.md", "papers.md")]
PLACE = re.compile(r"^<!-- (\w+\.py.*?) -->\n.*?^<!-- end -->", re.M | re.S)


def write(page: Path, command: str, data: Path) -> None:
    script, *arguments = command.replace("ENCODER", RECOMMENDED).split()
    program = [sys.executable, FOLDER / script, data, *arguments]
    tables = subprocess.run(program, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    new = f"<!-- {command} -->\n{tables}\n<!-- end -->"
    with locked(page):  # another run may be writing other tables
        text = PLACE.sub(lambda x: new if x[1] == command else x[0], page.read_text("utf-8"))
        page.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets (docs/benchmarks.md)")
    parser.add_argument("only", nargs="*", help="run only the marks that begin with one of these")
    args, failed = parser.parse_args(), []
    for page in PAGES:
        for command in PLACE.findall(page.read_text("utf-8")):
            if command.startswith(tuple(args.only) or ""):
                print(command, file=sys.stderr)
                try:
                    write(page, command, args.data)
                except subprocess.CalledProcessError:
                    failed.append(command)
    if failed:
        sys.exit(f"These failed, and their tables are as they were: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
