#include "route/built.h"

#include "core/text.h"
#include "process/files.h"

namespace ferryblas::route {
namespace {

std::filesystem::path list_for(Type type) {
  return cache_folder() / "built" / std::string(1, letter(type));
}

}  // namespace

Kernels kernels_on_disk(Type type) {
  const std::string text = read_private_file(list_for(type)).value_or("");
  return parse_number<Kernels>(trimmed(text)).value_or(0);
}

void note_on_disk(Type type, Kernels built) {
  const Kernels listed = kernels_on_disk(type);
  if ((built & ~listed) != 0)
    write_private_file(list_for(type), std::to_string(listed | built) + '\n');
}

}  // namespace ferryblas::route
