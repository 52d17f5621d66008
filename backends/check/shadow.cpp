// Remembers who last touched each place in some memory.
#include "backends/check/shadow.hpp"

namespace crosswarp::backend::check {

void Shadow::refine(Page& page, bool needs_bytes) {
  auto cells = std::make_unique<Cell[]>(needs_bytes ? page_bytes : page_bytes / word_bytes);
  for (std::size_t byte = 0; page.cells && byte < page_bytes; ++byte) {
    cells[byte] = page.cells[byte / word_bytes];
  }
  page = {std::move(cells), needs_bytes};
}

}  // namespace crosswarp::backend::check
