"""`python -m rocsym`."""

from rocsym.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
