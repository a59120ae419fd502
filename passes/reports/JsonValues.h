// Values that any JSON reader accepts.

#ifndef PERF_PASSES_REPORTS_JSONVALUES_H
#define PERF_PASSES_REPORTS_JSONVALUES_H

#include "support/Units.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"

#include <cmath>

namespace perf {

/// Users' names and paths may be any bytes.
inline llvm::json::Value jsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

inline llvm::json::Array jsonTexts(llvm::ArrayRef<std::string> texts) {
  return llvm::json::Array(llvm::map_range(texts, jsonText));
}

/// Null unless it is finite.
inline llvm::json::Value jsonNumber(double number) {
  return std::isfinite(number) ? llvm::json::Value(number)
                               : llvm::json::Value(nullptr);
}

/// A whole number, rounded up.
inline llvm::json::Value jsonBytes(Bytes size) {
  return jsonNumber(std::ceil(size.value));
}

} // namespace perf

#endif // PERF_PASSES_REPORTS_JSONVALUES_H
