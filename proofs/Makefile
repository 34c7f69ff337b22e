SOURCES := $(filter-out Checker/Extraction.v,$(wildcard *.v Lemmas/*.v Checker/*.v))
CHECKER := build/dpcondorcet-checker

.PHONY: all checker compile audit

all: checker audit

checker: $(CHECKER)

compile: Makefile.coq
	$(MAKE) --no-print-directory -f Makefile.coq

# coqc accepts Admitted and Axiom, so compiling alone shows nothing.
audit: compile
	./audit.sh

Makefile.coq: _CoqProject $(SOURCES)
	@command -v coqc >/dev/null || { echo "coqc was not found. See docs/proofs.md for the packages." >&2; exit 1; }
	coq_makefile -f _CoqProject $(SOURCES) -o $@

$(CHECKER): $(SOURCES) Checker/Extraction.v $(wildcard Checker/*.ml)
	$(MAKE) --no-print-directory compile
	mkdir -p build
	coqc -q -R . DPCondorcet Checker/Extraction.v
	cp Checker/*.ml build
	cd build && ocamlfind ocamlopt -w -a -package zarith -linkpkg \
	  primitives.ml extracted.mli extracted.ml main.ml -o $(notdir $@)
