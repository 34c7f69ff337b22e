"""A peer's tally, run by its own environment's Python: peer_reading.py JOB FILE.

Prints JSON: the margins in the order of the names, and the seconds if the job times itself.
"""

import json
import sys
import time


def compute_preflibtools_margins(instance):
    from preflibtools.properties import pairwise_scores

    wins = pairwise_scores(instance)
    return [[wins[a].get(b, 0) - wins[b].get(a, 0) for b in sorted(wins)] for a in sorted(wins)]


def count_preflibtools_file(path):
    from preflibtools.instances import OrdinalInstance

    instance = OrdinalInstance()
    instance.parse_file(path)
    return {"margins": compute_preflibtools_margins(instance)}


def count_pref_voting_lists(path):
    from pref_voting.profiles import Profile

    with open(path) as file:
        rankings = json.load(file)
    Profile([[0, 1], [1, 0]])  # Compiles its kernels, which is not what is being timed.
    start = time.perf_counter()
    profile = Profile(rankings)
    margins = [[int(profile.margin(a, b)) for b in profile.candidates] for a in profile.candidates]
    return {"margins": margins, "seconds": time.perf_counter() - start}


def count_pref_voting_csv(path):
    from pref_voting.io.readers import csv_to_profile

    profile = csv_to_profile(path, csv_format="rank_columns")
    order = sorted(profile.candidates, key=profile.cmap.get)
    return {"margins": [[int(profile.margin(a, b)) for b in order] for a in order]}


def count_votekit_csv(path):
    from votekit.cvr_loaders import load_ranking_csv
    from votekit.graphs.pairwise_comparison_graph import pairwise_dict

    columns = list(range(1, 11))
    profile = load_ranking_csv(path, columns, id_col=0, header_row=0, print_profile=False)
    margin = {}
    for (a, b), (for_a, for_b) in pairwise_dict(profile).items():
        margin[a, b], margin[b, a] = int(for_a - for_b), int(for_b - for_a)
    order = sorted(profile.candidates)
    return {"margins": [[margin.get((a, b), 0) for b in order] for a in order]}


JOBS = (count_preflibtools_file, count_pref_voting_lists, count_pref_voting_csv, count_votekit_csv)

if __name__ == "__main__":
    job = {job.__name__: job for job in JOBS}[sys.argv[1]]
    print(json.dumps(job(sys.argv[2])))
