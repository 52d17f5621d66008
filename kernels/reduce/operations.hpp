// What the kernels of the reductions need to know about each operation and element type.
#pragma once

#include <crosswarp/reduce.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace crosswarp::kernels {

struct ReduceOperation {
  std::string_view name;
  std::string_view term;  ///< What is added up; empty for a search.
  bool greatest = false;
  bool gives_index = false;
};

struct ReduceElement {
  Scalar scalar;
  std::string_view added_as;     ///< Integers are unsigned, so that they wrap.
  std::string_view searched_as;  ///< The signed integer of its size, and whether it is a float.
  std::uint64_t highest_bits;
  std::uint64_t lowest_bits;
};

/// Throws for a number that is none of the enumeration's.
const ReduceOperation& operation_for(Reduction reduction);
/// An unsigned integer counts as the signed one.
const ReduceElement& element_for(Scalar scalar);

/// Fills `results` with what the operation gives for no elements.
void write_identities(const Queue& queue, const ReduceOperation& operation,
                      const ReduceElement& element, const Buffer<std::byte>& results);

/// Queues the second pass of a search, over what each block of the first found and where.
void search_winners(const Queue& queue, const ReduceOperation& operation, Scalar scalar,
                    const AnyBuffer& winners, const AnyBuffer& indices, const AnyBuffer& result);

/// Queues totals[i] = the sum of in[i * chunk] up to in[(i + 1) * chunk], or up to the end. `chunk`
/// elements are a multiple of 16 bytes.
void add_up_chunks(const Queue& queue, Scalar scalar, const AnyBuffer& in, std::size_t chunk,
                   const AnyBuffer& totals);

}  // namespace crosswarp::kernels
