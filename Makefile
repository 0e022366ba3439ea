# The front door. CMake does the building, and each target first installs the packages it lacks.
#
#   make              the tools, in build/bin
#   make demo         train LSTELA and compare it with N-STELA
#   make test         unit tests on each instruction set, and command-line tests; ONLY=word picks some by name
#   make lint         clang-format, clang-tidy and shellcheck
#   make bench        speed beside the peers; ONLY='job ...', PYTHON=..., see stela-performance(7)
#   make breadth      the same on other sizes, types and interfaces
#   make kernels      the matrix products against the core's measured peak
#   make accuracy     the accuracy targets; ONLY='row ...', DICT=..., SIGNALS=...
#   make figures      the pictures of stela-results(7); ONLY='figure ...'
#   make sanitize     the tests under ASan and UBSan, and the threaded ones under TSan
#   make fuzz         libFuzzer on each parser, FUZZ_SECONDS each
#   make distros      the tests on a bare Debian testing, and on arm64 under qemu; ONLY=testing or arm64
#   make install      into PREFIX, under DESTDIR; also make uninstall
#   make package      a .deb, in build/
#   make examples     every example of the manual, from the .deb and from a fresh clone

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
PYTHON ?= /usr/bin/python3
FUZZ_SECONDS ?= 600

# The published benchmark, where it lies beside the checkout.
benchmark := ../shared/data/benchmark
DICT ?= $(wildcard $(benchmark)/A.npy)
SIGNALS ?= $(if $(filter $(benchmark)/A.npy,$(DICT)),$(benchmark)/xtest_n500_p10.npy)

export CMAKE_GENERATOR ?= Ninja
export PATH := $(abspath $(BUILD))/bin:$(PATH)
MAKEFLAGS += --no-print-directory
address := -fsanitize=address,undefined -fno-sanitize-recover=all -g1

# Groups of packages, beyond those of the build. All are installed before any long work.
needs.test := unit test plot python
needs.sanitize := $(needs.test)
needs.lint := lint unit
needs.bench := python bench
needs.breadth := python bench
needs.accuracy := python
needs.figures := plot
needs.fuzz := fuzz
needs.distros := distros
needs.install := plot
needs.package := package
needs.examples := package test plot python

.PHONY: all packages configure demo test lint bench breadth kernels accuracy figures sanitize \
  fuzz distros install uninstall package examples clean
.NOTPARALLEL:

all: configure
	@cmake --build $(BUILD) --parallel $(JOBS)

packages:
	@tools/packaging/require build $(foreach goal,$(MAKECMDGOALS),$(needs.$(goal)))

configure: packages
	@CXX=$${CXX:-$$(command -v g++-16 || echo c++)} \
	  cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS) >/dev/null

demo: all
	@data/demo.sh

test: all
	@cmake --build $(BUILD) --parallel $(JOBS) --target unit-tests
	@tests/run $(BUILD) '$(ONLY)'

lint: packages
	@$(MAKE) configure BUILD=$(BUILD)/lint CMAKE_FLAGS=-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
	@tests/lint $(BUILD)/lint

bench breadth: all
	@cmake --build $(BUILD) --parallel $(JOBS) --target bench-library
	@$(PYTHON) tests/bench/$@.py $(ONLY:%='%')

kernels: configure
	@cmake --build $(BUILD) --parallel $(JOBS) --target bench-kernels
	@$(BUILD)/bin/bench-kernels

accuracy: all
	@$(PYTHON) tests/bench/accuracy.py --work $(BUILD)/experiments \
	  $(addprefix --dict=,$(DICT)) $(addprefix --signals=,$(SIGNALS)) $(ONLY:%='%')

figures: all
	@$(MAKE) -C data/figures EXPERIMENTS=$(abspath $(BUILD))/experiments \
	  GAUSSIAN=$(abspath $(DICT)) $(ONLY)

# The sanitizers intercept libstdc++, so there it is shared.
sanitized := CMAKE_FLAGS=-DSTELA_STATIC_RUNTIME=OFF
sanitize: packages
	@CXXFLAGS='$(address)' STELA_SANITIZER=address $(MAKE) test BUILD=$(BUILD)/asan $(sanitized)
	@CXXFLAGS='-fsanitize=thread -g1' STELA_SANITIZER=thread TSAN_OPTIONS=halt_on_error=1 \
	  $(MAKE) test BUILD=$(BUILD)/tsan $(sanitized) ONLY=thread

fuzz: packages
	@CXX=clang++-22 CXXFLAGS='$(address) -fsanitize=fuzzer-no-link' \
	  $(MAKE) all BUILD=$(BUILD)/fuzz CMAKE_FLAGS='-DSTELA_FUZZ=ON -DSTELA_TOOLS=OFF'
	@tests/run-fuzzers $(BUILD)/fuzz $(FUZZ_SECONDS)

distros: packages
	@tests/distros $(BUILD) $(ONLY)

install: all
	cmake --install $(BUILD) --strip --prefix '$(PREFIX)'

# Every installed path has "stela" in its name, so this needs no record of the installation.
uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -rf bin/stela libexec/stela include/stela lib/libstela.a \
	  lib/cmake/stela share/stela share/doc/stela share/bash-completion/completions/stela \
	  $(foreach page,$(basename $(notdir $(wildcard man/*.md))),share/man/man?/$(page))

package: all
	cd $(BUILD) && cpack

examples: package
	@tests/examples $(BUILD)

clean:
	rm -rf $(BUILD)
