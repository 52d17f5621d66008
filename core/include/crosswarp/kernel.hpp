// Kernels, and what they take.
#pragma once

#include <crosswarp/device.hpp>
#include <crosswarp/dim3.hpp>
#include <crosswarp/occupancy.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace crosswarp::inline v0 {

/// What a parameter takes.
enum class ParameterKind : std::uint8_t {
  value,
  pointer,
  local_pointer,
  texture,
  untyped  ///< Of a kernel that NVRTC compiled: only its size is known.
};

/// One parameter of a kernel, as its source declares it.
struct Parameter {
  std::string name;      ///< Empty if the source gives none.
  std::string spelling;  ///< The whole type: "const float*".
  ParameterKind kind = ParameterKind::value;
  Type type;               ///< The value's type, or the pointee's.
  bool read_only = false;  ///< Whether the pointee is const.
};

/// The most that a launch of one kernel may ask for.
struct KernelLimits {
  std::uint32_t max_threads = 0;  ///< In one block.
  std::size_t static_shared_bytes = 0;
  std::size_t max_dynamic_shared_bytes = 0;
  std::optional<Dim3> required_block;  ///< From reqd_work_group_size.
};

/// One kernel of a program, which it keeps alive.
class CROSSWARP_API Kernel {
 public:
  Kernel() = default;

  /// With namespaces and template arguments: "blas::gemm<float, 16>".
  const std::string& name() const;
  /// In the order of the arguments.
  const std::vector<Parameter>& parameters() const;
  Device device() const;

  /// Compiles and loads what the first launch with this block would. Throws as that launch would.
  void prepare(Dim3 block) const;

  /// What a launch may ask for. This may compile. Where code is made for each block shape, the
  /// answer is for `block`, or for a typical one.
  KernelLimits limits(std::optional<Dim3> block = {}) const;

  /// How many blocks, each with `shared_bytes` of dynamic shared memory, a compute unit holds at a
  /// time. This may compile. Throws for a block that the device or the source forbids.
  Occupancy occupancy(Dim3 block, std::size_t shared_bytes = 0) const;

  /// The block that the source requires, or else of the one-dimensional blocks that keep the most
  /// threads resident the one nearest 256. Throws if none fits with that much shared memory.
  Dim3 suggest_block(std::size_t shared_bytes = 0) const;

  /// Says which slower forms were chosen so far, and why. Usually empty.
  std::string remarks() const;

 private:
  friend core::Access;

  std::shared_ptr<core::KernelState> state_;
};

}  // namespace crosswarp::inline v0
