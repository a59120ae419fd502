// Ctrl-C as a request to stop.

#ifndef PERF_TOOLS_COMMON_INTERRUPT_H
#define PERF_TOOLS_COMMON_INTERRUPT_H

namespace perf {

/// From now on the first Ctrl-C is only noted, and a second ends the process.
void catchInterrupts();
bool wasInterrupted();

/// Returns a terminal's cursor to the start of an empty line.
inline constexpr const char *wipeLine = "\r\033[K";

} // namespace perf

#endif // PERF_TOOLS_COMMON_INTERRUPT_H
