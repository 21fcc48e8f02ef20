# Each target does its own set-up. With a ROS 2 sourced it is used; without, ROS 2 comes from wheels.
export VENV ?= .venv
export PYTHON ?= python3
export ISOLATION INPUT
STACK ?= $(or $(ROS_DISTRO),wheels)
INPUT ?= demo/harbour
BIN := $(VENV)/bin
MESSAGES := $(wildcard msg/*.msg msg/standins/*.cmake msg/standins/*/*.* msg/standins/*/msg/*)

.NOTPARALLEL:
.PHONY: setup demo test lint test-offline test-node test-install test-oldest pin

setup: $(VENV)/ros/$(STACK).built

demo: setup
	@tools/with-ros python -m tools.demo "$$INPUT" out

test: need-test setup lint test-offline

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-offline: setup
	$(BIN)/python -m pytest --ignore test/ros

test-node: setup
	tools/with-ros python -m pytest test/ros

test-install: setup
	tools/check-install $(VENV)

test-oldest:
	env -u ROS_DISTRO $(MAKE) test-node VENV=$(or $(OLDEST_VENV),.venv-oldest) STACK=oldest \
		PYTHON=$(or $(PYTHON310),python3.10)

pin:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --no-annotate --no-header \
		--extra cpu --extra dev setup.cfg requirements/ros.txt -o requirements/pinned.txt

need-%:
	@missing=$$(tools/missing-packages $*); [ -z "$$missing" ] || \
		{ echo "Missing system packages. Run: sudo apt-get install $$missing" >&2; exit 2; }

$(VENV)/$(STACK).installed: setup.cfg setup.py tools/setup-python $(wildcard requirements/*) | need-setup
	@tools/setup-python $(VENV) $(STACK)
	@touch $@

$(VENV)/ros/$(STACK).built: $(VENV)/$(STACK).installed CMakeLists.txt package.xml tools/build-ros $(MESSAGES)
	@tools/build-ros $(VENV)
	@touch $@
