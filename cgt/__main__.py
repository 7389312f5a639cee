import sys


def main() -> None:
    try:
        from cgt import cli
    except KeyboardInterrupt:  # before the command could take charge of it
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
