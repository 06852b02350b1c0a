"""`wsd-em review`"""

import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from typing import Annotated

from typer import Option

from .options import OnWorkbench


@dataclass(kw_only=True)
class Review(OnWorkbench):
    """Answer questions and correct senses in the browser. The model learns as you go."""

    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="Default: the first free from 8642.")
    ] = None
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False

    def run(self) -> None:
        from ..review.desk import Desk
        from ..review.following import following
        from ..review.server import Server

        desk = Desk(self.model, self.component, self.workbench)
        server = Server(desk, self.port)
        with following(desk), suppress(KeyboardInterrupt):
            print(f"Reviewing {self.model} at {server.address}")
            print("Each decision is saved at once. Press Ctrl-C to stop.", flush=True)
            if not self.no_browser:  # a browser that runs in the terminal would not return
                Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
            server.run()
        print(f"{self.model} has every decision.")
