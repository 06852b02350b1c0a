"""`wsd-em config`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument

from .options import output_option
from .paths import copy_files


@dataclass(kw_only=True)
class Config:
    """List the packaged configs, print one, or write them out."""

    name: Annotated[str | None, Argument(metavar="NAME")] = None
    output: Annotated[Path | None, output_option("DIR", "Write them to this folder.")] = None

    def run(self) -> None:
        from ..pipeline.assembly import CONFIGS, config_path

        paths = [config_path(self.name)] if self.name else sorted(CONFIGS.glob("*.cfg"))
        if self.output is None:
            print(paths[0].read_text("utf-8") if self.name else "\n".join(p.stem for p in paths))
        elif self.name and self.output.suffix == ".cfg":
            copy_files({self.output: paths[0]})
        else:
            copy_files({self.output / path.name: path for path in paths})
