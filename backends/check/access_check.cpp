// Judges each access of a launch before it happens.
#include "backends/check/access_check.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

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
      known_bounds_(table.objects.size()) {}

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
  const bool is_scalar = object->bytes != 0 && object->extents.empty() && index == 0;
  return is_scalar ? name : name + spell_index(index, object->extents);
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

void AccessCheck::report_race(Fault fault, const Touch& touch, const Access& other) {
  findings_.add(fault, touch.access.site, other.site, [&] {
    const char* reach = other.block != touch.access.block ? "between blocks"
                        : other.thread / warp_size != touch.access.thread / warp_size
                            ? "between warps"
                            : "inside a warp";
    return fmt::format("{} in {} memory, {}: {}, which {} {} at {}",
                       fault == Fault::race ? "race" : "warning: stores of equal values",
                       touch.bounds.region == &shared_ ? "shared" : "global", reach,
                       spell_deed(touch), findings_.spell_thread(other.block, other.thread),
                       verb_of(table_.sites[other.site]), findings_.place_of(other.site));
  });
}

void AccessCheck::settle_store() {
  const DoubtfulStore& store = *doubtful_store_;
  const bool is_unchanged =
      std::equal(store.before.begin(), store.before.end(), store.touch.address);
  report_race(is_unchanged ? Fault::equal_stores : Fault::race, store.touch, store.other);
  doubtful_store_.reset();
}

void AccessCheck::check_sharing(const Touch& touch) {
  const CheckedSite& site = table_.sites[touch.access.site];
  Region& region = *touch.bounds.region;
  const auto offset = static_cast<std::size_t>(touch.address - region.start);
  if (site.is_atomic && site.reads) ordering_.acquire(touch.address);

  // What the cells of shared memory hold of earlier blocks means nothing.
  const auto is_unordered = [&](const Access& other) {
    return (&region != &shared_ || other.block == touch.access.block) && !ordering_.follows(other);
  };
  Access rival;
  Access rival_store;
  region.shadow.for_each_cell(offset, site.bytes, [&](Cell& cell) {
    if (is_unordered(cell.write)) (site.writes && !site.reads ? rival_store : rival) = cell.write;
    const std::array unordered{is_unordered(cell.others[0]), is_unordered(cell.others[1])};
    for (std::size_t slot = 0; slot < unordered.size(); ++slot) {
      if (!unordered[slot]) continue;
      const CheckedSite& other = table_.sites[cell.others[slot].site];
      if ((site.writes || other.writes) && !(site.is_atomic && other.is_atomic))
        rival = cell.others[slot];
    }
    if (site.writes && !site.is_atomic) {
      cell = {touch.access};
    } else {
      cell.others[unordered[0] ? 1 : 0] = touch.access;
    }
  });
  if (rival.time != 0) report_race(Fault::race, touch, rival);
  if (rival_store.time != 0)
    doubtful_store_ = {touch, rival_store, {touch.address, touch.address + site.bytes}};

  if (site.reads && !region.written.has_all(offset, site.needed_bytes)) {
    findings_.add(Fault::unwritten, touch.access.site, touch.access.site, [&] {
      return fmt::format("uninitialised read: {}, which nothing has written", spell_deed(touch));
    });
  }
  if (site.writes) region.written.set(offset, site.bytes);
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
  if (!is_in_bounds(touch)) return false;
  if (touch.bounds.region) check_sharing(touch);
  return true;
}

}  // namespace crosswarp::backend::check
