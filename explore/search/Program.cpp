#include "explore/Explore.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <link.h>

namespace perf::explore {

using Segment = ElfW(Phdr);

static const char *startOf(const dl_phdr_info &object, const Segment &segment) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number.
  return reinterpret_cast<const char *>(object.dlpi_addr + segment.p_vaddr);
}

static std::string findBuildId(llvm::StringRef notes, uint64_t alignment) {
  ElfW(Nhdr) note;
  while (notes.size() >= sizeof note) {
    std::memcpy(&note, notes.data(), sizeof note);
    const size_t body = llvm::alignTo(sizeof note + note.n_namesz, alignment);
    if (note.n_type == NT_GNU_BUILD_ID &&
        notes.substr(sizeof note).starts_with("GNU"))
      return llvm::toHex(notes.substr(body, note.n_descsz), true);
    notes = notes.substr(llvm::alignTo(body + note.n_descsz, alignment));
  }
  return "";
}

static int readIfOurs(dl_phdr_info *object, size_t, void *identity) {
  static const char here = 0;
  const llvm::ArrayRef segments(object->dlpi_phdr, object->dlpi_phnum);
  if (llvm::none_of(segments, [&](const Segment &segment) {
        const char *start = startOf(*object, segment);
        return segment.p_type == PT_LOAD && start <= &here &&
               &here < start + segment.p_memsz;
      }))
    return 0;
  for (const Segment &segment : segments)
    if (segment.p_type == PT_NOTE)
      *static_cast<std::string *>(identity) +=
          findBuildId({startOf(*object, segment), segment.p_memsz},
                      std::max<uint64_t>(segment.p_align, 4));
  return 1;
}

std::string programIdentity() {
  std::string identity;
  dl_iterate_phdr(readIfOurs, &identity);
  return identity;
}

} // namespace perf::explore
