#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace perf {

std::string listWithAnd(llvm::ArrayRef<std::string> items) {
  if (items.size() < 2)
    return llvm::join(items, "");
  return llvm::join(items.drop_back(), ", ") + " and " + items.back();
}

std::string firstFew(llvm::ArrayRef<std::string> items, size_t shown) {
  std::string text = llvm::join(items.take_front(shown), ", ");
  if (items.size() > shown)
    text += " and " + std::to_string(items.size() - shown) + " more";
  return text;
}

std::string shellWord(llvm::StringRef text) {
  if (!text.empty() && llvm::all_of(text, [](char letter) {
        return llvm::isAlnum(letter) ||
               llvm::StringRef("-_=./,:+").contains(letter);
      }))
    return text.str();
  return "'" + llvm::join(llvm::split(text, '\''), "'\\''") + "'";
}

} // namespace perf
