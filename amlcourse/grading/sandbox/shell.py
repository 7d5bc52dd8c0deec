"""IPython as a kernel has it, without a screen, a history file or a way to start programs."""

import ast
import sys
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

Run = Callable[[ast.stmt], Awaitable[bool]]  # true if the statement failed


class Shell(InteractiveShell):
    """Hands each top-level statement of a cell to `on_statement`, and each error to `on_error`."""

    on_statement: Callable[[ast.stmt, Run], Awaitable[bool]]
    on_error: Callable[[BaseException | None], None]
    _inside_statement = False  # a magic such as %%capture runs a cell of its own

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str = "none", **options: Any
    ) -> bool:
        run_nodes = partial(super().run_ast_nodes, cell_name=cell_name, **options)
        if self._inside_statement:
            return bool(await run_nodes(nodelist=nodelist, interactivity=interactivity))

        async def run(node: ast.stmt) -> bool:
            shown = interactivity if node is nodelist[-1] else "none"
            return bool(await run_nodes(nodelist=[node], interactivity=shown))

        self._inside_statement = True
        try:
            for node in nodelist:
                if await self.on_statement(node, run):
                    return True
            return False
        finally:
            self._inside_statement = False

    def showtraceback(self, *_: Any, **__: Any) -> None:
        self.on_error(sys.exception())

    showsyntaxerror = showindentationerror = showtraceback

    def getoutput(self, *_: Any, **__: Any) -> SList:
        return SList()

    def enable_matplotlib(self, *_: Any, **__: Any) -> tuple[None, str]:
        return None, "agg"

    def enable_gui(self, *_: Any, **__: Any) -> None:
        """There is no window."""

    system = system_raw = system_piped = enable_gui  # `!pip install` does nothing


@cache
def notebook_shell() -> Shell:
    """Making it replaces `__main__`, as in a kernel."""
    config = Config()
    config.HistoryManager.enabled = False
    config.DisplayFormatter.active_types = ["text/plain"]
    config.ScriptMagics.script_magics = []
    shell = Shell.instance(config=config)
    shell.register_magic_function(lambda line, cell: None, "cell", "script")
    # Timing changes no name, and takes seconds.
    shell.register_magic_function(lambda line, cell=None: None, "line_cell", "timeit")
    return shell
