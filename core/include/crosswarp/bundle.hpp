// Bundles: kernels that are compiled ahead of time, and so need no crosswarp-cc where they run.
#pragma once

#include <crosswarp/dim3.hpp>
#include <crosswarp/program.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace crosswarp::inline v0 {

/// A kernel, or an instance of a template, that a bundle has code for.
struct BundledKernel {
  std::string name;
  std::vector<Dim3> blocks;  ///< The shapes that have code of their own.
};

/// What a bundle has of one source.
struct BundledProgram {
  std::string name;
  std::vector<BundledKernel> kernels;
  std::vector<std::string> targets;
  bool has_source = false;
};

/// What a bundle holds.
struct BundleInfo {
  std::uint32_t format_version = 0;
  std::uint32_t abi_version = 0;  ///< Of the way in which its code is called.
  std::string release;            ///< Of the Crosswarp that wrote it.
  std::vector<BundledProgram> programs;
  /// The library's kernels that it holds: "gemm:f32".
  std::vector<std::string> library;
  /// Whether those are this release's. If not, they are passed over.
  bool library_is_current = true;
};

/// The compiled kernels of some sources and of the library, for several targets. A bundle holds
/// native code, so trust it as you would a shared library.
class CROSSWARP_API Bundle {
 public:
  Bundle() = default;

  /// These copy the bytes. They throw Error: file_error for what is not a whole bundle, and
  /// unsupported for one that needs a later release.
  static Bundle from_file(const std::string& path);
  static Bundle from_bytes(std::span<const std::byte> bytes);

  /// What a file of it holds. Valid while a handle lives.
  std::span<const std::byte> bytes() const;
  BundleInfo info() const;

 private:
  friend core::Access;

  std::shared_ptr<const core::BundleState> state_;
};

/// From now on, Program::from_bundle finds the bundle's programs by name, and `gemm` and the like
/// use its kernels. A bundle that is embedded in the application needs no such call.
CROSSWARP_API void add_bundle(const Bundle& bundle);

/// A block shape that gets code of its own, which is faster than the code for any shape.
struct BundleBlock {
  Dim3 block{};
  std::string kernel{};  ///< Empty for every kernel that allows the shape.
};

/// What goes into a bundle.
struct BundleOptions {
  CompileOptions compile{};
  /// Instances of kernel templates: "reduce<float, 256>".
  std::vector<std::string> instances{};
  std::vector<BundleBlock> blocks{};
  /// "cpu", "ptx", "opencl", or single forms such as "x86-64-v3" and "sm_80". Empty takes all.
  std::vector<std::string> targets{};
  /// "gemm:f64", "sort", "default", "all" or "none". Empty is "default".
  std::vector<std::string> library{};
  /// A program's name is this, and then its file's name without the folder.
  std::string prefix{};
  /// With the source, crosswarp-cc can make at run time what the bundle lacks.
  bool keep_source = true;
  /// How many compilers run at a time. Zero takes one for each core.
  std::uint32_t jobs = 0;
};

/// What `compile_bundle` gives.
struct BundleCompilation {
  Bundle bundle;
  std::string warnings;
  std::vector<std::string> files;  ///< The sources and all that they include, by absolute path.
};

/// Needs no device. Throws CompileError for the first kernel that a target cannot compile.
CROSSWARP_API BundleCompilation compile_bundle(const std::vector<std::string>& paths,
                                               const BundleOptions& options = {});

namespace detail {

/// What the source that `crosswarp bundle` writes calls before `main`. It copies the bytes, which
/// are checked when a bundle is first needed.
CROSSWARP_API void embed_bundle(const char* bytes, std::size_t size) noexcept;

}  // namespace detail
}  // namespace crosswarp::inline v0
