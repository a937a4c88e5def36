# The tasks are in scripts/tasks.py, which also runs without make.
SUPPORTED = import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for one in python3 python3.13 python3.12 python3.11 python; do \
    $$one -c '$(SUPPORTED)' 2>/dev/null && echo $$one && break; done)
TASKS := demo test test-quick lint docs models install install-dev

.PHONY: $(TASKS)
$(TASKS):
	$(or $(PYTHON),python3) scripts/tasks.py $@
