// Judges each access of a launch before it happens.
#pragma once

#include <vector>

#include "backends/check/findings.hpp"
#include "backends/check/memory.hpp"
#include "backends/check/shadow.hpp"

namespace crosswarp::backend::check {

/// One block's memory: the arena that compiled code expects, and then the dynamic shared memory.
struct Arena {
  std::byte* start;
  std::size_t fixed_bytes;
  std::size_t dynamic_bytes;
};

class AccessCheck {
 public:
  AccessCheck(const protocol::CheckTable& table, const Launch& launch, const Heap& heap,
              Arena arena, Ordering& ordering, Findings& findings);

  void start_block();
  /// An index into an inner array, on the way to the thread's next access.
  void note_subscript(std::uint32_t thread, std::int64_t index, std::uint64_t extent) {
    if (static_cast<std::uint64_t>(index) >= extent) stray_subscripts_[thread] = {index, extent};
  }
  void note_block_scope(std::uint32_t site) { has_block_scope_[site] = true; }
  /// Whether the access may be carried out.
  bool allows(std::byte* address, const std::byte* base, std::uint32_t object, std::uint32_t site);
  /// Call it once the last access is over, before anything else touches memory.
  void settle() {
    if (!doubtful_stores_.empty()) settle_stores();
  }

 private:
  /// Memory that threads share.
  struct Region {
    const std::byte* start;
    WrittenBytes& written;
    Shadow shadow;
  };

  /// What a pointer may reach.
  struct Bounds {
    const protocol::CheckedObject* object = nullptr;  ///< Null if the pointer came from memory.
    const std::byte* start = nullptr;
    std::size_t bytes = 0;
    Region* region = nullptr;  ///< Null for a thread's own memory, and for constants.
  };

  struct Touch {
    Bounds bounds;
    const std::byte* address;
    Access access;
  };

  /// A store that races with another, and is harmless if it leaves the bytes as they are. So are
  /// its races with the reads that came after that other.
  struct DoubtfulStore {
    Touch touch;
    Access other;
    Access reader;
    std::vector<std::byte> before;
  };

  struct Subscript {
    std::int64_t index;
    std::uint64_t extent;
  };

  Bounds bounds_of(const protocol::CheckedObject& object, const std::byte* base);
  Bounds bounds_around(const std::byte* address);
  Region* region_of(CheckedMemory& memory);
  bool is_in_bounds(const Touch& touch);
  void report_subscript(const Touch& touch, Subscript subscript);
  bool is_out_of_scope(const Access& one, const Access& other) const;
  bool may_overlap(const Touch& touch, const Access& other) const;
  void check_sharing(const Touch& touch, std::size_t bytes);
  void check_parts(const Touch& touch);
  void settle_stores();
  void report_race(Fault fault, const Touch& touch, const Access& other);
  std::string spell_target(const Touch& touch) const;
  std::string spell_deed(const Touch& touch) const;

  const protocol::CheckTable& table_;
  const Launch& launch_;
  const Heap& heap_;
  Arena arena_;
  Ordering& ordering_;
  Findings& findings_;
  WrittenBytes written_in_arena_;
  Region shared_;
  std::map<const CheckedMemory*, Region> global_;
  std::vector<Bounds> known_bounds_;  ///< By object.
  std::vector<DoubtfulStore> doubtful_stores_;
  std::map<std::uint32_t, Subscript> stray_subscripts_;  ///< By thread.
  std::vector<bool> has_block_scope_;                    ///< By site.
};

}  // namespace crosswarp::backend::check
