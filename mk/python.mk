# The Python package.

.PHONY: python-package check-package
CHECKS += check-package

# The checks use Cargo's dev profile, which builds several times sooner.
MATURIN := $(PYTHON) -m maturin

build/wheel/built: FORCE setup-host setup-oracle setup-maturin setup-pip\:tqdm==4.70.2
	@rm -rf $(@D)
	@$(MATURIN) build --quiet --profile dev --out $(@D)
	@touch $@

python-package: build/wheel/built ## Build the Python package into build/python, for PYTHONPATH
	@rm -rf build/python
	@$(PYTHON) -m zipfile -e build/wheel/*.whl build/python

build/networks/networks.h: python-package setup-pip\:torchaudio==2.11.0
	@rm -rf $(@D)
	@cd tests/python && NETWORKS_FOLDER=$(CURDIR)/$(@D) PYTHONPATH=$(CURDIR)/build/python $(PYTHON) -B -m unittest --quiet >/dev/null

$(eval $(call program,m4,networks,tests/python/boards.c tests/c/check.h build/networks/networks.h,$(CHECK_FEATURES),\
  -Ibuild/networks -DCHECK_BOARD='"m4"'))

check-package: run-m4-networks
	@tests/python/install $(PYTHON) build/wheel/*.whl
