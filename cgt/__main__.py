"""The `cgt` command, and `python -m cgt`."""

import gc
import sys


def main() -> None:
    gc.set_threshold(200_000)  # start-up and searches make many objects, and hardly any garbage
    try:
        from cgt import cli
    except KeyboardInterrupt:  # before the command could take charge of it
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
