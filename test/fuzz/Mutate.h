// Changes to an input that keep most of its structure.

#ifndef PERF_TEST_FUZZ_MUTATE_H
#define PERF_TEST_FUZZ_MUTATE_H

#include "test/fuzz/Bundle.h"

namespace perf::fuzz {

/// Changes one part: a number, a word or a line of text, a field of a protocol
/// buffer, or any bytes as libFuzzer would. What it takes from one input it may
/// put into a later one.
void mutate(Bundle &bundle, unsigned seed);

} // namespace perf::fuzz

#endif // PERF_TEST_FUZZ_MUTATE_H
