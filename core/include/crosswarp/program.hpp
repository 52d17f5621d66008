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

class Bundle;

/// The language of a source.
enum class Dialect : std::uint8_t {
  automatic,  ///< By the name's ending, else by the text.
  cuda,
  opencl
};

/// Whose compiler builds a source.
enum class Compiler : std::uint8_t {
  automatic,  ///< Crosswarp's; on CUDA, NVRTC where that fails, which `warnings()` then says.
  crosswarp,
  vendor  ///< NVRTC on CUDA; an error elsewhere.
};

/// How a source is compiled. All of it is copied.
struct CompileOptions {
  std::map<std::string, std::string> defines{};  ///< As -D gives them.
  std::vector<std::string> include_dirs{};       ///< As -I gives them.
  /// Headers in memory, by the name that includes them.
  std::map<std::string, std::string> headers{};
  /// Names the source in messages. A file goes by its path unless this is set.
  std::string name{};
  Dialect dialect = Dialect::automatic;
  bool fast_math = false;  ///< Allows approximate division, roots and math functions.
  bool debug = false;      ///< Keeps lines and variables for a debugger.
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

  /// A program that was compiled ahead of time, by its file's name: "saxpy.cu". This one looks in
  /// the bundles that `crosswarp_embed` and `add_bundle` have added.
  static Program from_bundle(const Device& device, std::string_view name);
  /// A bundle with just one program needs no name.
  static Program from_bundle(const Device& device, const Bundle& bundle,
                             std::string_view name = {});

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
  /// The templates, whose instances `kernel` makes.
  std::vector<std::string> kernel_template_names() const;
  /// What `variable` can give.
  std::vector<Variable> variables() const;
  /// The compiler's warnings about the source; usually empty.
  const std::string& warnings() const;
  Device device() const;

 private:
  friend core::Access;
  AnyBuffer variable_bytes(std::string_view name, Scalar scalar, std::size_t element_size) const;

  std::shared_ptr<core::ProgramState> state_;
};

}  // namespace crosswarp::inline v0
