# SPDX-License-Identifier: GPL-2.0
#
# How the fuzzers here and in ../unwind_walk are built and run.

FUZZ_SECONDS ?= 900
FUZZ_CC := clang -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	   -fprofile-instr-generate -fcoverage-mapping
RUN_FUZZER := ../unwind/run_fuzzer.sh
