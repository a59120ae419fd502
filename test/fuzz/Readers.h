// Each way in which input reaches a parser.

#ifndef PERF_TEST_FUZZ_READERS_H
#define PERF_TEST_FUZZ_READERS_H

#include "test/fuzz/Bundle.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace perf::fuzz {

/// Moves into a new folder, which is removed when the program ends.
void enterScratchFolder();

/// Writes the files of `bundle`, gives them to the reader that the first one is
/// named after, and removes them. Returns what the reader refused them with.
llvm::Error read(const Bundle &bundle);

/// Aborts unless a promise of a reader `holds`.
void require(bool holds, const llvm::Twine &promise);

// Each finds the files of its bundle in the working folder.
llvm::Error readAccelerator(const Bundle &bundle);
llvm::Error readProcessor(const Bundle &bundle);
llvm::Error readHost(const Bundle &bundle);
llvm::Error readCluster(const Bundle &bundle);
llvm::Error readScenario(const Bundle &bundle);
llvm::Error readSweep(const Bundle &bundle);
llvm::Error readTable(const Bundle &bundle);
llvm::Error readRequests(const Bundle &bundle);
llvm::Error readModels(const Bundle &bundle);
llvm::Error readOpLists(const Bundle &bundle);
llvm::Error readMeasurements(const Bundle &bundle);
llvm::Error readChakra(const Bundle &bundle);
llvm::Error readDensities(const Bundle &bundle);
llvm::Error readWorkload(const Bundle &bundle);

} // namespace perf::fuzz

#endif // PERF_TEST_FUZZ_READERS_H
