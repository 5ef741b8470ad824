"""The `accord` command's entry point."""

import contextlib
import gc
import io
import os
import sys


def main() -> None:
    # Imports make many objects and no garbage; collecting among them costs a fifth of a short run.
    gc.set_threshold(1_000_000)
    # Files are parsed on a second thread, which should neither wait long for the interpreter
    # nor compete with OpenBLAS's threads, which spin while they have nothing to do.
    sys.setswitchinterval(0.0002)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows' code pages lack many labels' letters
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from accord.cli.commands import app
    from accord.cli.output import refusing

    try:
        with refusing():  # the help, too, can meet a full disk
            # Click would take an option's value, such as "Q*", for a pattern of files.
            app(prog_name="accord", windows_expand_args=False)
    except SystemExit as done:
        # Everything is written by now, and unloading the libraries would add a tenth to a run.
        with contextlib.suppress(OSError, AttributeError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(done.code if isinstance(done.code, int) else 1)


if __name__ == "__main__":
    main()
