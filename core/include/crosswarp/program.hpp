// Programs: device source that has been compiled for a device.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/device.hpp>
#include <crosswarp/kernel.hpp>
#include <crosswarp/types.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::inline v0 {

enum class Dialect : std::uint8_t {
  automatic,  ///< By the name's ending, else by the text.
  cuda,
  opencl
};

enum class Compiler : std::uint8_t {
  automatic,  ///< Crosswarp's; on CUDA, NVRTC where that fails, which `warnings()` then says.
  crosswarp,
  vendor  ///< NVRTC on CUDA; an error elsewhere.
};

struct CompileOptions {
  std::map<std::string, std::string> defines{};
  std::vector<std::string> include_dirs{};
  /// Headers in memory, by the name that includes them.
  std::map<std::string, std::string> headers{};
  /// Names the source in messages. A file goes by its path unless this is set.
  std::string name{};
  Dialect dialect = Dialect::automatic;
  bool fast_math = false;
  bool debug = false;
  Compiler compiler = Compiler::automatic;
};

/// A `__device__` or `__constant__` variable.
struct Variable {
  std::string name;
  Type type;
};

/// The kernels and variables of one source.
class CROSSWARP_API Program {
 public:
  Program() = default;

  /// These parse the source, and throw CompileError if it has an error.
  static Program from_file(const Device& device, const std::string& path,
                           const CompileOptions& options = {});
  static Program from_source(const Device& device, std::string_view source,
                             const CompileOptions& options = {});

  /// A kernel by its name in C++: "saxpy", "blas::reduce<float, 256>". This may compile. If there
  /// is no such kernel, the error lists those that there are.
  Kernel kernel(std::string_view name) const;

  /// A variable's memory, which all of the program's kernels share. Throws unless its elements
  /// are `T`s; std::byte fits any.
  template <typename T>
  Buffer<T> variable(std::string_view name) const {
    return Buffer<T>(variable_bytes(name, scalar_of<T>(), sizeof(T)));
  }

  /// The kernels that are not templates.
  std::vector<std::string> kernel_names() const;
  std::vector<std::string> kernel_template_names() const;
  std::vector<Variable> variables() const;
  const std::string& warnings() const;
  Device device() const;

 private:
  friend core::Access;
  AnyBuffer variable_bytes(std::string_view name, Scalar scalar, std::size_t element_size) const;

  std::shared_ptr<core::ProgramState> state_;
};

}  // namespace crosswarp::inline v0
