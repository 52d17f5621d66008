// What core keeps for a program and for each of its kernels.
#pragma once

#include <crosswarp/kernel.hpp>
#include <crosswarp/program.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/pending_uses.hpp"
#include "core/source.hpp"

namespace crosswarp::core {

/// A kernel as it is loaded for one block shape, or for any.
struct LoadedKernel {
  std::optional<Dim3> block;
  bool passed_through = false;
  std::unique_ptr<backend::Kernel> kernel;
  bool uses_variables = false;
  bool uses_messages = false;
  std::unique_ptr<LoadedKernel> older;
};

/// Owned by its program.
class KernelState {
 public:
  KernelState(ProgramState& program, SourceKernel source);
  KernelState(ProgramState& program, backend::VendorProgram::Entry entry);

  ProgramState& program() const { return program_; }
  const std::string& name() const { return source_.signature.name; }
  const std::vector<Parameter>& parameters() const { return parameters_; }

  /// The code for a block, which is checked, and built if it is new. Takes no lock once built.
  /// `has_offsets` says whether a pointer argument starts inside its allocation.
  const LoadedKernel& load(Dim3 block, bool has_offsets);
  KernelLimits limits(std::optional<Dim3> block);
  Occupancy occupancy(Dim3 block, std::size_t shared_bytes);
  Dim3 suggest_block(std::size_t shared_bytes);
  std::string remarks();

 private:
  const LoadedKernel* find(Dim3 block, bool may_pass_through) const;
  /// As `load`, but gives the code even if its registers are too many for the block.
  const LoadedKernel& inspect(Dim3 block);
  // These need the lock.
  const LoadedKernel& load_new(Dim3 block, bool may_pass_through);
  void pass_through();
  std::unique_ptr<LoadedKernel> build(std::optional<Dim3> block);
  std::optional<Dim3> shape_to_build(Dim3 block) const;
  const LoadedKernel& add(std::unique_ptr<LoadedKernel> loaded);
  void remark(const std::string& text);

  ProgramState& program_;
  SourceKernel source_;
  std::vector<Parameter> parameters_;

  std::mutex mutex_;
  std::unique_ptr<LoadedKernel> loaded_;
  std::atomic<const LoadedKernel*> newest_ = nullptr;  // `loaded_`, for readers without the lock.
  std::atomic<bool> may_yet_pass_through_ = false;
  std::string remarks_;
};

/// Lives until its last handle, that of a kernel included, and its last launch are gone.
class ProgramState {
 public:
  static std::shared_ptr<ProgramState> create(DeviceState& device, protocol::ParseRequest request,
                                              Compiler compiler,
                                              std::shared_ptr<const bundle::Module> bundled = {});
  ProgramState(DeviceState& device, protocol::ParseRequest origin, Compiler compiler,
               std::shared_ptr<const bundle::Module> bundled);

  KernelState& kernel(std::string_view name);
  /// The buffer of all variables, which is made at first use.
  const AnyBuffer& variable_buffer();
  /// Once the host has a variable, source that is passed through would not see its changes.
  bool may_pass_through() const { return !variables_shared_.load(std::memory_order_relaxed); }

  DeviceState& device;
  /// What the program was made from, so that it can be made again with other defines.
  const protocol::ParseRequest request;
  const Compiler compiler;
  std::string name;
  std::string warnings;
  /// Exactly one of these two is set.
  std::optional<ParsedSource> source;
  std::unique_ptr<backend::VendorProgram> vendor_program;
  /// Beside a vendor's program: the names and types in its source, if Crosswarp can read it too.
  std::optional<ParsedSource> outline;
  PendingUses uses;

 private:
  friend Program;

  void compile_with_vendor();
  void fall_back_to_vendor(const CompileError& error);
  void add_outline(protocol::KernelSignature& signature) const;
  std::unique_ptr<KernelState> make_kernel(std::string_view kernel_name);

  std::mutex kernels_mutex_;  // Also serialises the calls on `vendor_program`.
  std::map<std::string, std::unique_ptr<KernelState>, std::less<>> kernels_;
  std::mutex variables_mutex_;
  AnyBuffer variable_buffer_;
  std::atomic<bool> has_variable_buffer_ = false;
  std::atomic<bool> variables_shared_ = false;
};

ParameterKind public_kind(const protocol::Parameter& parameter);

inline Type public_type(const protocol::Type& type) {
  return {type.name, static_cast<Scalar>(type.scalar), type.size, type.alignment};
}

}  // namespace crosswarp::core
