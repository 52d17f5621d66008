// Judges each access of a launch before it happens.
#include "backends/check/access_check.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/wording.hpp"

namespace crosswarp::backend::check {
namespace {

using protocol::CheckedObject;
using protocol::CheckedSite;
using Storage = CheckedObject::Storage;

std::uint64_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

const char* verb_of(const CheckedSite& site) {
  return !site.writes ? "reads" : site.reads ? "updates" : "writes";
}

std::int64_t divide_down(std::int64_t dividend, std::uint64_t divisor) {
  const auto signed_divisor = static_cast<std::int64_t>(divisor);
  return dividend / signed_divisor - (dividend % signed_divisor < 0 ? 1 : 0);
}

/// "[3][17]" for an element of a nested array.
std::string spell_index(std::int64_t index, std::span<const std::uint64_t> extents) {
  if (extents.size() <= 1 || extents.back() == 0) return fmt::format("[{}]", index);
  const std::int64_t row = divide_down(index, extents.back());
  return fmt::format("{}[{}]", spell_index(row, extents.first(extents.size() - 1)),
                     index - row * static_cast<std::int64_t>(extents.back()));
}

/// A texture's pointer leads to its description, and from there to the buffer of its texels.
bool is_texture(const CheckedObject& object, const Launch& launch) {
  if (object.storage != Storage::buffer_argument) return false;
  const Argument& argument = launch.arguments[object.argument];
  return argument.place.memory != nullptr && argument.extent == SIZE_MAX;
}

std::uint64_t element_bytes(const CheckedObject* object, const CheckedSite& site) {
  return object && object->element_bytes != 0 ? object->element_bytes : std::max(site.bytes, 1U);
}

bool is_scalar(const CheckedObject* object) {
  return object && object->bytes != 0 && object->extents.empty();
}

bool is_alike(const CheckedSite& one, const CheckedSite& other) {
  return one.writes == other.writes && one.is_atomic == other.is_atomic;
}

/// Calls `visit` with the first byte and the length of each run of the site's `parts`.
void for_each_run(const CheckedSite& site, std::uint32_t parts, auto visit) {
  const std::size_t part_bytes = site.parts == 1 ? site.bytes : site.bytes / site.parts;
  while (parts != 0) {
    const int first = std::countr_zero(parts);
    const int count = std::countr_one(parts >> first);
    visit(first * part_bytes, count * part_bytes);
    parts &= ~0U << (first + count);
  }
}

}  // namespace

AccessCheck::AccessCheck(const protocol::CheckTable& table, const Launch& launch, const Heap& heap,
                         Arena arena, Ordering& ordering, Findings& findings)
    : table_(table),
      launch_(launch),
      heap_(heap),
      arena_(arena),
      ordering_(ordering),
      findings_(findings),
      written_in_arena_(arena.fixed_bytes + arena.dynamic_bytes),
      shared_{arena.start, written_in_arena_, Shadow(arena.fixed_bytes + arena.dynamic_bytes)},
      known_bounds_(table.objects.size()),
      has_block_scope_(table.sites.size()) {}

void AccessCheck::start_block() {
  written_in_arena_.set(0, table_.shared_end, false);
  written_in_arena_.set(arena_.fixed_bytes, arena_.dynamic_bytes, false);
}

AccessCheck::Region* AccessCheck::region_of(CheckedMemory& memory) {
  auto found = global_.find(&memory);
  if (found == global_.end()) {
    found = global_
                .emplace(&memory, Region{static_cast<std::byte*>(memory.native), memory.written,
                                         Shadow(memory.size)})
                .first;
  }
  return &found->second;
}

AccessCheck::Bounds AccessCheck::bounds_of(const CheckedObject& object, const std::byte* base) {
  switch (object.storage) {
    case Storage::own: return {&object, base, object.bytes};
    case Storage::shared: return {&object, base, object.bytes, &shared_};
    case Storage::dynamic_shared: return {&object, base, arena_.dynamic_bytes, &shared_};
    case Storage::local_argument:
      return {&object, base, launch_.arguments[object.argument].extent, &shared_};
    case Storage::variable:
      return {&object, base, object.bytes, region_of(*heap_.below(number_of(base)))};
    case Storage::buffer_argument: break;
  }
  const Argument& argument = launch_.arguments[object.argument];
  if (argument.place.memory == nullptr) return {&object};
  CheckedMemory& memory = memory_at(argument.place);
  return {&object, base, std::min(argument.extent, memory.size - argument.place.offset),
          region_of(memory)};
}

/// All that is known of a pointer that was read from memory is where it points.
AccessCheck::Bounds AccessCheck::bounds_around(const std::byte* address) {
  if (const std::uint64_t offset = number_of(address) - number_of(arena_.start);
      offset < arena_.fixed_bytes + arena_.dynamic_bytes) {
    const bool is_shared = offset < table_.shared_end || offset >= arena_.fixed_bytes;
    return {nullptr, arena_.start, arena_.fixed_bytes + arena_.dynamic_bytes,
            is_shared ? &shared_ : nullptr};
  }
  CheckedMemory* memory = heap_.below(number_of(address));
  constexpr std::size_t near = 4096;
  const std::uint64_t offset = memory ? number_of(address) - memory->address : 0;
  if (memory && offset < memory->size + near)
    return {nullptr, static_cast<std::byte*>(memory->native), memory->size, region_of(*memory)};
  // Constant tables lie in the kernel's own library.
  if (Dl_info library{};
      dladdr(address, &library) != 0 && std::string_view(library.dli_fname).starts_with("/proc/"))
    return {nullptr, address, near};
  return {};
}

std::string AccessCheck::spell_target(const Touch& touch) const {
  const CheckedObject* object = touch.bounds.object;
  const auto offset =
      static_cast<std::int64_t>(number_of(touch.address) - number_of(touch.bounds.start));
  if (!object && !touch.bounds.start) return fmt::format("the address {:#x}", offset);
  if (!object) {
    return touch.bounds.region == &shared_ ? "shared memory through a stored pointer"
                                           : fmt::format("byte {} of a buffer", offset);
  }
  const std::string name = object->name.empty() ? "(unnamed)" : object->name;
  const std::uint64_t size = element_bytes(object, table_.sites[touch.access.site]);
  const std::int64_t index = divide_down(offset, size);
  return is_scalar(object) && index == 0 ? name : name + spell_index(index, object->extents);
}

std::string AccessCheck::spell_deed(const Touch& touch) const {
  return fmt::format("{} {} {}", findings_.spell_thread(touch.access.block, touch.access.thread),
                     verb_of(table_.sites[touch.access.site]), spell_target(touch));
}

bool AccessCheck::is_in_bounds(const Touch& touch) {
  const std::uint32_t number = touch.access.site;
  const CheckedSite& site = table_.sites[number];
  const Bounds& bounds = touch.bounds;
  const std::uint64_t offset = number_of(touch.address) - number_of(bounds.start);
  if (offset > bounds.bytes || site.bytes > bounds.bytes - offset) {
    findings_.add(Fault::out_of_bounds, number, number, [&] {
      const std::uint64_t size = element_bytes(bounds.object, site);
      const std::string limit =
          !bounds.object  ? (bounds.start ? fmt::format("which has {} bytes", bounds.bytes)
                                          : "which is in no buffer")
          : !bounds.start ? "but the pointer is null"
                          : fmt::format("but {} has {}", bounds.object->name,
                                        core::spell_count(bounds.bytes / size, "element"));
      const std::string width = site.bytes > size ? fmt::format(" ({} bytes)", site.bytes) : "";
      return fmt::format("out of bounds: {}{}, {}", spell_deed(touch), width, limit);
    });
    return false;
  }
  if ((number_of(touch.address) & (site.alignment - 1)) == 0) return true;
  findings_.add(Fault::misaligned, number, number, [&] {
    return fmt::format("misaligned access: {} at byte {}, which is not aligned to {} bytes",
                       spell_deed(touch), offset, site.alignment);
  });
  return false;
}

void AccessCheck::report_subscript(const Touch& touch, Subscript subscript) {
  findings_.add(Fault::out_of_bounds, touch.access.site, touch.access.site, [&] {
    return fmt::format("out of bounds: {} by the index {} into an inner array of {} elements",
                       spell_deed(touch), subscript.index, subscript.extent);
  });
}

void AccessCheck::report_race(Fault fault, const Touch& touch, const Access& other) {
  findings_.add(fault, touch.access.site, other.site, [&] {
    const char* reach = other.block != touch.access.block ? "between blocks"
                        : other.thread / warp_size != touch.access.thread / warp_size
                            ? "between warps"
                            : "inside a warp";
    const char* kind = fault == Fault::race ? "race"
                       : fault == Fault::equal_stores
                           ? "warning: stores of equal values"
                           : "warning: no barrier's flags order the accesses";
    return fmt::format(
        "{} in {} memory, {}: {}, which {} {} at {}{}", kind,
        touch.bounds.region == &shared_ ? "shared" : "global", reach, spell_deed(touch),
        findings_.spell_thread(other.block, other.thread), verb_of(table_.sites[other.site]),
        findings_.place_of(other.site),
        is_out_of_scope(touch.access, other) ? "; an atomic has only its block's scope" : "");
  });
}

void AccessCheck::settle_stores() {
  for (const DoubtfulStore& store : std::exchange(doubtful_stores_, {})) {
    if (std::equal(store.before.begin(), store.before.end(), store.touch.address)) {
      report_race(Fault::equal_stores, store.touch, store.other);
      continue;
    }
    if (store.reader.time != 0) report_race(Fault::race, store.touch, store.reader);
    report_race(Fault::race, store.touch, store.other);
  }
}

bool AccessCheck::is_out_of_scope(const Access& one, const Access& other) const {
  return one.block != other.block && (has_block_scope_[one.site] || has_block_scope_[other.site]);
}

/// Whether two accesses that nothing orders are meant to meet.
bool AccessCheck::may_overlap(const Touch& touch, const Access& other) const {
  const CheckedSite& site = table_.sites[touch.access.site];
  const CheckedSite& earlier = table_.sites[other.site];
  if (!site.writes && !earlier.writes) return true;
  if (!earlier.is_atomic || is_out_of_scope(touch.access, other)) return false;
  if (!site.is_atomic) return ordering_.has_acquired_write(other, touch.address);
  // A lone volatile variable is a flag, as is any in global memory.
  return !site.counts_on_lock_step || !earlier.counts_on_lock_step ||
         touch.bounds.region != &shared_ || is_scalar(touch.bounds.object) ||
         other.thread / warp_size == touch.access.thread / warp_size;
}

void AccessCheck::check_sharing(const Touch& touch, std::size_t bytes) {
  const CheckedSite& site = table_.sites[touch.access.site];
  Region& region = *touch.bounds.region;
  const auto offset = static_cast<std::size_t>(touch.address - region.start);
  const bool is_shared = &region == &shared_;

  // What the cells of shared memory hold of earlier blocks means nothing.
  const auto is_current = [&](const Access& other) {
    return other.time != 0 && (!is_shared || other.block == touch.access.block);
  };
  const auto is_unordered = [&](const Access& other) {
    return is_current(other) && !ordering_.follows(other);
  };
  Access rival;
  Access rival_store;
  Access unfenced;
  region.shadow.for_each_cell(offset, bytes, [&](Cell& cell) {
    if (is_unordered(cell.write) && !may_overlap(touch, cell.write))
      (site.writes && !site.reads ? rival_store : rival) = cell.write;
    if (ordering_.lacks_flag(cell.write, is_shared) && !may_overlap(touch, cell.write))
      unfenced = cell.write;
    auto& [oldest, newest] = cell.others;
    const std::array unordered{is_unordered(oldest), is_unordered(newest)};
    for (std::size_t slot = 0; slot < unordered.size(); ++slot) {
      if (unordered[slot] && !may_overlap(touch, cell.others[slot])) rival = cell.others[slot];
    }
    if (site.writes && (!site.is_atomic || (is_shared && site.counts_on_lock_step))) {
      cell = {touch.access};
    } else if (unordered[0]) {
      newest = touch.access;
    } else if (!is_current(oldest) || is_alike(site, table_.sites[oldest.site])) {
      oldest = touch.access;
    } else {
      // A read cannot stand for an atomic that it follows, since they race with different things.
      if (unordered[1]) oldest = newest;
      newest = touch.access;
    }
  });
  if (rival.time != 0 && (rival_store.time == 0 || table_.sites[rival.site].writes))
    report_race(Fault::race, touch, std::exchange(rival, {}));
  if (rival_store.time != 0)
    doubtful_stores_.push_back({touch, rival_store, rival, {touch.address, touch.address + bytes}});
  if (unfenced.time != 0) report_race(Fault::barrier_flags, touch, unfenced);
  if (site.writes) region.written.set(offset, bytes);
}

void AccessCheck::check_parts(const Touch& touch) {
  const CheckedSite& site = table_.sites[touch.access.site];
  const Region& region = *touch.bounds.region;
  if (site.is_atomic && site.reads) ordering_.acquire(touch.address);
  bool is_unwritten = false;
  for_each_run(site, site.needed_parts, [&](std::size_t first, std::size_t bytes) {
    is_unwritten |= !region.written.has_all(touch.address + first - region.start, bytes);
  });
  for_each_run(site, site.touched_parts, [&](std::size_t first, std::size_t bytes) {
    check_sharing({touch.bounds, touch.address + first, touch.access}, bytes);
  });
  if (is_unwritten) {
    findings_.add(Fault::unwritten, touch.access.site, touch.access.site, [&] {
      return fmt::format("uninitialised read: {}, which nothing has written", spell_deed(touch));
    });
  }
  if (site.writes && site.is_atomic) ordering_.release(touch.address);
}

bool AccessCheck::allows(std::byte* address, const std::byte* base, std::uint32_t object,
                         std::uint32_t site) {
  Touch touch{.address = address, .access = ordering_.now(site)};
  if (object == protocol::unknown_object || is_texture(table_.objects[object], launch_)) {
    touch.bounds = bounds_around(address);
  } else {
    Bounds& known = known_bounds_[object];
    if (!known.object || known.start != base) known = bounds_of(table_.objects[object], base);
    touch.bounds = known;
  }
  const auto stray = stray_subscripts_.extract(touch.access.thread);
  if (!is_in_bounds(touch)) return false;
  if (stray) return report_subscript(touch, stray.mapped()), false;
  if (touch.bounds.region) check_parts(touch);
  return true;
}

}  // namespace crosswarp::backend::check
