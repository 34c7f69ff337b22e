"""The protocol loop that the library adapters share. It needs only the standard library."""

import json
import sys
from collections import Counter
from fractions import Fraction

WORD_BITS = 53  # random() returns a multiple of 2^-53


def parse_number(text):
    """The subject declares float64 numbers, so this conversion is exact."""
    return float(Fraction(*(int(part, 0) for part in text.split("/"))))


def serve(name, version, mechanisms, sample, draw=None):
    """Answer the gate's requests. With the argument --pure-dp, claim that delta is 0.

    sample(n, **problem) and draw(uniform_variates, **problem) return the selected indices.
    """
    hello = {
        "name": name,
        "version": version,
        "target": "selection",
        "mechanisms": mechanisms,
        "ops": ["sample"],
        "features": ["pure_dp"] if "--pure-dp" in sys.argv else [],
        "limits": {"max_precision": 40, "max_candidates": 100, "numbers": "float64"},
    }
    if draw:
        hello |= {"ops": ["draw", "sample"], "bits": WORD_BITS}

    for line in sys.stdin:
        request = json.loads(line)
        if request["op"] == "hello":
            print(json.dumps(hello), flush=True)
            continue
        problem = {
            "mechanism": request["problem"]["mechanism"],
            "scores": [parse_number(score) for score in request["problem"]["scores"]],
            "epsilon": parse_number(request["problem"]["epsilon"]),
            "sensitivity": parse_number(request["problem"]["sensitivity"]),
        }
        if request["op"] == "draw":
            variates = [int(word, 16) / 2**WORD_BITS for word in request["words"]]
            reply = {"winners": [int(index) for index in draw(variates, **problem)]}
        else:
            counts = Counter(sample(request["n"], **problem))
            reply = {"counts": [counts[index] for index in range(len(problem["scores"]))]}
        print(json.dumps(reply), flush=True)
