# Building, checking and installing Nearby. `make help` lists the targets.

PREFIX ?= /usr/local
SWIFT_FLAGS ?=
# Debian's Python, which sees the Python packages that Debian installs.
PYTHON ?= /usr/bin/python3
ARGS ?=
# The last release, and the checkout in which it is built for the checks that compare with it.
RELEASED := 31cd663
RELEASE := .build/released/$(RELEASED)
ROOTS ?= .build/roots

BIN := .build/release
COMMANDS := nearsend nearrecv nearget nearpeer nearchat
BUILT := .build/release.stamp
LINTERS := .build/linters
NEED := Tools/install-packages.sh
# The default linker would warn at length about code in the Swift runtime that is never called.
# With no library path of their own and no exported symbols, the commands start a millisecond sooner, and
# another with the few parts of libstdc++ that the runtime uses linked in.
STATIC := .build/static
LINKING := --static-swift-stdlib --disable-local-rpath -Xswiftc -use-ld=lld -Xlinker --no-export-dynamic \
  -Xlinker -L$(STATIC)
# Prints libadwaita's include flags, or nothing. Package.swift makes the window only with those.
GTK_FLAGS := pkg-config --cflags-only-I 'libadwaita-1 >= 1.2' 2>/dev/null
WINDOW := $(if $(shell $(GTK_FLAGS)),$(BIN)/nearby)
RUN_TOOL := PYTHONPATH=Tools $(PYTHON) -m
PYTEST := NEARBY_BIN=$(BIN) Tools/as-lab-root.sh $(PYTHON) -m pytest

.PHONY: build help demo test unit-test system-test desktop-test radio-test lint format fuzz soak bench
.PHONY: install uninstall deb archive check-deb check-api check-docs check-dependent check-compat
.PHONY: check-install check-quickshare clean
# SwiftPM allows one build at a time, and uses every core itself.
.NOTPARALLEL:

build: $(BUILT) ## Build the commands into .build/release, and the window if libadwaita is there

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 17

# The stamp lets `sudo make install` run without Swift. It is older than the commands after a plain
# `swift build`, whose results need the toolchain's libraries and must not be installed.
$(BUILT): Package.swift $(shell find Sources) $(wildcard $(COMMANDS:%=$(BIN)/%)) $(WINDOW)
	@$(NEED) build
	@mkdir -p $(STATIC) && ln -sf "$$(cc -print-file-name=libstdc++.a)" $(STATIC)
	NEARBY_GTK_FLAGS="$$($(GTK_FLAGS))" swift build -c release $(LINKING) $(SWIFT_FLAGS)
	@touch $@

# A window that is missing makes the build due.
$(BIN)/nearby: ;

demo: build ## Send fixtures/ to a receiver on this machine, and compare
	@Tools/demo.sh $(BIN) fixtures

test: unit-test system-test ## Run all tests

# Links have real deadlines, which they would miss behind hundreds of tests that all start at once.
unit-test: ## Test the libraries
	@$(NEED) build test
	SWT_EXPERIMENTAL_MAXIMUM_PARALLELIZATION_WIDTH=8 swift test $(SWIFT_FLAGS)

# The tests mostly wait, so more of them run at once than a small machine has cores.
system-test: build ## Test the commands between network namespaces (ARGS go to pytest)
	@$(NEED) test deb
	@Tools/install-localsend-peers.sh .build/localsend-peers
	@Tools/install-quickshare-peer.sh .build/quickshare-peer
	swift build --product multipeer-samples $(SWIFT_FLAGS)
	$(PYTEST) --numprocesses 3 Tests/System $(ARGS)

desktop-test: ## Test the window and notifications on a real GNOME Shell (as root; ARGS go to pytest)
	@$(NEED) test desktop window
	@$(MAKE) --no-print-directory build
	$(PYTEST) Tests/Desktop $(ARGS)

radio-test: build ## Test the commands on emulated radios (as root; ARGS go to pytest)
	@$(NEED) radio
	Tools/radio-lab/run --hosts 3 --wifi $(if $(ARGS),3,2) --timeout 3600 --out .build/radio-lab \
	  env NEARBY_BIN=$(BIN) LAB_PATIENCE=120 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 \
	  $(PYTHON) -m pytest Tests/Radio $(ARGS)

lint: $(LINTERS)/installed ## Check the style of the code, the scripts and the man pages
	@$(NEED) lint
	PATH=$(abspath $(LINTERS))/bin:$$PATH Tools/checks/lint.sh

format: $(LINTERS)/installed ## Format the Swift and the Python
	swift format --in-place --parallel --recursive Package.swift Sources Tests Tools
	$(LINTERS)/bin/ruff format

$(LINTERS)/installed: Tools/checks/linters.txt
	@$(NEED) lint
	$(PYTHON) -m venv $(LINTERS)
	$(LINTERS)/bin/pip install --quiet --requirement $<
	@touch $@

fuzz: ## Give each parser 10 million inputs (RUNS=N for another number; ARGS names parsers)
	@$(NEED) build
	nice Tools/Fuzz/run.sh $(ARGS)

soak: build ## Disturb transfers, mirrors and watches at random and check each (as root; ARGS=--help)
	@$(NEED) test
	$(RUN_TOOL) soak --programs $(BIN) $(ARGS)

bench: build ## Race other tools and update docs/performance.md (as root; ARGS=--help)
	@$(NEED) test bench
	$(RUN_TOOL) bench --programs $(BIN) $(ARGS)

install: build ## Install under PREFIX, staged below DESTDIR
	Tools/packaging/files.sh install '$(DESTDIR)' '$(PREFIX)' $(BIN)

uninstall: ## Remove what `make install` put there
	Tools/packaging/files.sh uninstall '$(DESTDIR)' '$(PREFIX)' $(BIN)

deb: ## Build Debian packages of the commands and of the window in .build/deb
	@$(NEED) deb window
	@$(MAKE) --no-print-directory build
	Tools/packaging/build-deb.sh $(BIN) .build/deb

archive: build ## Pack the commands for other distributions in .build/archive
	@$(NEED) deb
	Tools/packaging/build-archive.sh $(BIN) .build/archive

check-deb: deb ## Run lintian on the packages
	@$(NEED) lint
	lintian --fail-on error,warning .build/deb/*.deb

check-api: build $(RELEASE)/.built ## List what the libraries' public API has lost since the release
	Tools/checks/api.sh $(RELEASE) .

check-docs: build ## Build the libraries' DocC reference into .build/docs
	Tools/checks/docs.sh $(BIN) .build/docs

check-dependent: build ## Build the examples as a package that depends on the last commit, and run them
	@$(NEED) test
	Tools/checks/dependent.sh .build/examples
	NEARBY_EXAMPLES=.build/examples $(PYTEST) Tests/System/check_examples.py $(ARGS)

check-compat: build $(RELEASE)/.built ## Run the released commands against these, both ways
	@$(NEED) test
	NEARBY_RELEASED_BIN=$(RELEASE)/$(BIN) $(PYTEST) Tests/System/check_released.py $(ARGS)

check-quickshare: build ## Send 4 GiB each way by Quick Share, and check the rate and the memory (as root)
	@$(NEED) test
	$(PYTEST) --capture no Tests/System/check_quickshare.py $(ARGS)

check-install: deb archive $(RELEASE)/.built ## Install the packages in fresh Debian roots, and over the release (as root)
	@$(NEED) test install
	NEARBY_DEB=$$(echo .build/deb/*.deb) NEARBY_RELEASED_DEB=$$(echo $(RELEASE)/.build/deb/*.deb) \
	  NEARBY_ARCHIVE=$$(echo .build/archive/*.tar.xz) NEARBY_ROOTS=$(ROOTS) $(PYTEST) Tests/System/check_install.py $(ARGS)

$(RELEASE)/.built:
	rm -rf $(RELEASE)
	git clone --quiet --no-checkout . $(RELEASE)
	git -C $(RELEASE) checkout --quiet $(RELEASED)
	make -C $(RELEASE) deb
	@touch $@

clean: ## Remove all that was built
	rm -rf .build
