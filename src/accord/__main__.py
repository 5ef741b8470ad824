"""The `accord` command's entry point."""

import gc
import io
import sys


def main() -> None:
    # Imports make many objects and no garbage; collecting among them costs a fifth of a short run.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a label's letters
    from accord.cli.commands import app

    try:
        app(prog_name="accord")
    finally:
        gc.freeze()  # spares a last collection at exit


if __name__ == "__main__":
    main()
