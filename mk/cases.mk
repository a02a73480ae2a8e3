# The expected values of tests/ops. They are committed, so the tests themselves need no PyTorch.

.PHONY: case-fixtures
case-fixtures: setup-oracle
	$(PYTHON) -B scripts/oracle/eager_ops.py
	$(PYTHON) -B scripts/oracle/graph_ops.py
	$(PYTHON) -B scripts/oracle/graph_training.py
