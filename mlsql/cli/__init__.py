"""The `mlsql` command."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

from mlsql.cli.guards import protect_arguments
from mlsql.errors import Error
from mlsql.messages import printable
from mlsql.version import VERSION

COMMANDS = {
    "profile": "labels",
    "similarity": "similarity",
    "tfidf": "text",
    "cluster": "cluster",
    "evaluate": "evaluate",
    "split": "split",
    "compare": "compare",
    "load": "database",
    "report": "pages",
    "explore": "pages",
    "query": "database",
    "list": "database",
    "drop": "database",
    "publish": "publish",
    "macros": "database",
    "sample": "database",
}


def build_app(chosen: str | None = None) -> App:
    """With one command, if that is all that is needed, since importing the others takes time."""
    app = App(
        name="mlsql",
        help="Multi-label statistics, similarity, TF-IDF, clustering and classifier evaluation in DuckDB.",
        version=VERSION,
        help_format="plaintext",
        default_parameter=Parameter(negative=(), show_default=False),
    )
    for name, module in COMMANDS.items():
        if chosen not in COMMANDS or name == chosen:
            app.command(getattr(import_module(f"mlsql.cli.{module}"), f"{name}_command"), name=name)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    try:
        words = sys.argv[1:] if arguments is None else arguments
        command, bound, _ = build_app(words[0] if words else None).parse_args(
            words, exit_on_error=False, print_error=False
        )
        protect_arguments(bound.arguments)
        command(*bound.args, **bound.kwargs)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Error, CycloptsError, OSError, MemoryError) as error:
        message = "Out of memory." if isinstance(error, MemoryError) else str(error)
        print("mlsql: " + "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
        return 2 if isinstance(error, CycloptsError) else 1
    except KeyboardInterrupt:
        print("mlsql: interrupted.", file=sys.stderr)
        return 130
    return 0


class _WithoutPandas:
    """No command needs pandas, but pyarrow and DuckDB import it on first use if they can, which doubles start-up."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The mlsql command does not load pandas.", name=name)


def run() -> None:
    sys.meta_path.insert(0, _WithoutPandas())
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(main())
