"""The options of `edufair prepare transcripts`."""

import argparse


def add_transcripts_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table")
