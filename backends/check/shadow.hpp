// Remembers who last touched each place in some memory.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "backends/check/ordering.hpp"

namespace crosswarp::backend::check {

/// A read or an atomic need only be ordered against what came since the last plain write. Of those,
/// the oldest that is still unordered and the newest stand for all.
struct Cell {
  Access write;
  std::array<Access, 2> others;
};

/// Has a cell for each word, but for each byte in a page where something narrower was accessed.
class Shadow {
 public:
  explicit Shadow(std::size_t bytes) : pages_(bytes / page_bytes + 1) {}

  /// Calls `visit` with each cell of a range.
  template <typename Visit>
  void for_each_cell(std::size_t first, std::size_t count, Visit visit) {
    const bool needs_bytes = (first | count) % word_bytes != 0;
    for (std::size_t at = first; at < first + count;) {
      Page& page = pages_[at / page_bytes];
      if (!page.cells || (needs_bytes && !page.has_bytes)) refine(page, needs_bytes);
      visit(page.cells[page.has_bytes ? at % page_bytes : at % page_bytes / word_bytes]);
      at += page.has_bytes ? 1 : word_bytes;
    }
  }

 private:
  static constexpr std::size_t page_bytes = 1024;
  static constexpr std::size_t word_bytes = 4;

  struct Page {
    std::unique_ptr<Cell[]> cells;
    bool has_bytes = false;
  };

  static void refine(Page& page, bool needs_bytes);

  std::vector<Page> pages_;
};

}  // namespace crosswarp::backend::check
