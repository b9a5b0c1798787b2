PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEMO := demo-output

.PHONY: install demo test lint cluster-check bench

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "qsvideo needs Python 3.11 or later. Set PYTHON to one.")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: export QSVIDEO_DB := $(DEMO)/db
demo: $(INSTALLED)
	$(BIN)/python demo/make_video.py $(DEMO)/demo.mp4
	$(BIN)/qsvideo index $(DEMO)/demo.mp4
	$(BIN)/qsvideo ask demo.mp4 "What colour are the eyes of the cat?" -k 4 --out $(DEMO)/cat
	$(BIN)/qsvideo ask demo.mp4 "Which comes first, the rocket or the cup of coffee?" -k 4 --out $(DEMO)/order
	$(BIN)/qsvideo sql "select question, query, time, round(score, 1) as score from selections join questions using (question_id) where rank <= 2 order by asked_at, rank"

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Two Ray nodes and MinIO, in network namespaces with no route out. Needs Linux, iproute2 and micromamba.
cluster-check: $(INSTALLED)
	test -x .venv/minio/bin/minio || micromamba create -y -p $(CURDIR)/.venv/minio -c conda-forge minio-server
	$(BIN)/python benchmarks/cluster.py --minio .venv/minio/bin/minio

# make bench VIDEO=edited_720p.mp4 [PIXELTABLE=its-environment/bin/python]
bench: $(INSTALLED)
	$(BIN)/python benchmarks/index_speed.py $(VIDEO) --runs 3 --no-skip-repeats $(if $(PIXELTABLE),--pixeltable $(PIXELTABLE))
