#!/usr/bin/env bash
# Audits the compiled development in the current directory. Exits 1 if a theorem depends on an
# axiom outside allowed-axioms.txt, or if any file admits a proof, declares an axiom or disables
# a kernel check.
set -euo pipefail

fail() {
  printf 'FAILED: %s\n%s\n' "$1" "$2" >&2
  exit 1
}

mkdir -p build
theorems=$(sed -nE "s/^(Theorem|Corollary|Lemma) +([A-Za-z0-9_']+).*/\2/p" Statements.v)
[ -n "$theorems" ] || fail "no theorem was found in" Statements.v

# Print Assumptions starts each entry in column 0, and indents the rest of its type.
{
  echo "From DPCondorcet Require Statements."
  printf 'Print Assumptions Statements.%s.\n' $theorems
} >build/Assumptions.v
coqc -q -R . DPCondorcet build/Assumptions.v >build/assumptions.log
unexpected=$(awk '
  NR == FNR { allowed[$1]; next }
  /^[^ ]/ && !/^(Axioms:|Closed under the global context)$/ && !($1 in allowed) { print $1 }
' "$(dirname "$0")/allowed-axioms.txt" build/assumptions.log | sort -u)
[ -z "$unexpected" ] || fail "a theorem depends on assumptions outside allowed-axioms.txt:" "$unexpected"

# coqchk rechecks every file and its libraries, and lists axioms that no theorem uses as well.
modules=$(find . -name '*.v' ! -path './build/*' ! -name Extraction.v |
  sed -E 's|^\.|DPCondorcet|; s|\.v$||; s|/|.|g')
coqchk -silent -o -R . DPCondorcet $modules >build/coqchk.log 2>&1 ||
  fail "coqchk rejected the development:" "$(cat build/coqchk.log)"
unexpected=$(grep DPCondorcet build/coqchk.log || true)
[ -z "$unexpected" ] || fail "coqchk found axioms or unchecked definitions:" "$unexpected"

echo "$(wc -w <<<"$theorems") theorems passed coqchk and depend only on allowed-axioms.txt."
