"""proofs/audit.sh on small developments that coqc accepts."""

import shutil
import subprocess

import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("coqc"), reason="Coq is not installed")

THEOREM = "Theorem claim : True. Proof. exact Lemmas.lemma. Qed.\n"
LEMMA = "Lemma lemma : True. Proof. exact I. Qed.\n"


def run_audit(directory, lemmas, statements=THEOREM):
    (directory / "Lemmas.v").write_text(lemmas)
    (directory / "Statements.v").write_text(f"From DPCondorcet Require Lemmas.\n{statements}")
    for name in ("Lemmas.v", "Statements.v"):
        subprocess.run(["coqc", "-R", ".", "DPCondorcet", name], cwd=directory, check=True)
    script = ROOT / "proofs" / "audit.sh"
    return subprocess.run([script], cwd=directory, capture_output=True, text=True)


def test_accepts_a_proof_that_uses_an_allowed_axiom(tmp_path):
    lemmas = (
        "Require Import FunctionalExtensionality.\n"
        "Lemma lemma : True. generalize (functional_extensionality S S). easy. Qed."
    )
    result = run_audit(tmp_path, lemmas)
    assert result.returncode == 0, result.stderr
    assert "functional_extensionality_dep" in (tmp_path / "build" / "assumptions.log").read_text()


@pytest.mark.parametrize(
    ("lemmas", "expected_name"),
    [
        ("Lemma lemma : True. Admitted.", "Lemmas.lemma"),
        ("Axiom added : False. Lemma lemma : True. destruct added. Qed.", "Lemmas.added"),
        (LEMMA + "Lemma unused : False. Admitted.", "Lemmas.unused"),
        (LEMMA + "Axiom unused : False.", "Lemmas.unused"),
        (
            "Require Import ProofIrrelevance.\n"
            "Lemma lemma : True. generalize (proof_irrelevance _ I I). easy. Qed.",
            "proof_irrelevance",
        ),
        (
            LEMMA + "Unset Guard Checking. Fixpoint diverge (n : nat) : False := diverge n.",
            "Lemmas.diverge",
        ),
    ],
    ids=["admitted", "axiom", "unused admitted", "unused axiom", "library axiom", "unguarded"],
)
def test_rejects_an_unproved_assumption(tmp_path, lemmas, expected_name):
    result = run_audit(tmp_path, lemmas)
    assert result.returncode == 1
    assert expected_name in result.stderr


def test_rejects_a_statements_file_without_theorems(tmp_path):
    result = run_audit(tmp_path, LEMMA, statements="")
    assert result.returncode == 1
    assert "no theorem was found" in result.stderr
