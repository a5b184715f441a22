"""The options of `edufair drivers`."""

import argparse


def add_drivers_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table")
