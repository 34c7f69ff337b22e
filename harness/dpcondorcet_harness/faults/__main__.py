"""`python -m dpcondorcet_harness.faults NAME` runs one of the samplers as a subject."""

import argparse

from ..subjects import serve
from . import FAULTS, HONEST

if __name__ == "__main__":
    samplers = FAULTS | HONEST
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=samplers, metavar="NAME")
    serve(samplers[parser.parse_args().name]())
