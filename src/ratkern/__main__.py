"""Lets `python -m ratkern` stand in for the `ratkern` command."""

from ratkern.cli.app import program

if __name__ == "__main__":
    program()
