// Making requests, and finding kernels by name.
#include "core/source.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "core/bundle/module.hpp"
#include "core/bundle/registry.hpp"
#include "core/compiler_client.hpp"
#include "core/files.hpp"
#include "core/trace.hpp"
#include "core/wording.hpp"

namespace crosswarp::core {
namespace {

constexpr std::size_t most_source_bytes = 16 << 20;

void check_source_size(std::string_view name, std::size_t bytes) {
  if (bytes <= most_source_bytes) return;
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("{} is larger than the {} that a source may have; pass data in a buffer",
                          name, spell_bytes(most_source_bytes)));
}

protocol::Dialect dialect_for(Dialect chosen, std::string_view name, std::string_view text) {
  if (chosen == Dialect::automatic) {
    const auto has = [&](std::string_view word) { return text.find(word) != text.npos; };
    const bool reads_as_opencl = !has("__global__") && (has("__kernel") || has("kernel void") ||
                                                        has("kernel __attribute__"));
    const bool named_as_cuda = name.ends_with(".cu") || name.ends_with(".cuh");
    if (name.ends_with(".cl") || (reads_as_opencl && !named_as_cuda)) chosen = Dialect::opencl;
  }
  return chosen == Dialect::opencl ? protocol::Dialect::opencl : protocol::Dialect::cuda;
}

}  // namespace

protocol::ParseRequest request_for_text(std::string_view text, const CompileOptions& options) {
  check_source_size(options.name.empty() ? "the text" : options.name, text.size());
  protocol::ParseRequest request{.source = std::string(text),
                                 .name = options.name,
                                 .dialect = dialect_for(options.dialect, options.name, text),
                                 .defines = options.defines,
                                 .headers = options.headers,
                                 .fast_math = options.fast_math,
                                 .debug = options.debug};
  if (request.name.empty()) {
    request.name = request.dialect == protocol::Dialect::opencl ? "source.cl" : "source.cu";
  }
  // A template may be instantiated after the process has changed its folder.
  for (const std::string& folder : options.include_dirs) {
    request.include_dirs.push_back(absolute_path(folder));
  }
  return request;
}

protocol::ParseRequest request_for_file(const std::string& path, const CompileOptions& options) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::optional<std::string> text =
      file.descriptor() < 0 ? std::nullopt : file.read_all(most_source_bytes);
  if (!text) {
    throw Error(ErrorCode::file_error,
                fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  check_source_size(path, text->size());
  // The compiler would warn of each zero byte, for minutes on end.
  if (text->find('\0') < text->find_last_not_of('\0') + 1) {
    throw CompileError(
        ErrorCode::compile_failed,
        path + " is not source text: it has zero bytes, as a binary file or UTF-16 does", "");
  }
  protocol::ParseRequest request = request_for_text(*text, options);
  request.dialect = dialect_for(options.dialect, path, *text);
  if (options.name.empty()) request.name = path;
  request.include_dirs.push_back(absolute_path(folder_of(path)));
  return request;
}

ParsedSource::ParsedSource(protocol::ParseRequest request, std::string target_title,
                           std::shared_ptr<const bundle::Module> bundled)
    : request_(std::move(request)),
      target_title_(std::move(target_title)),
      bundled_(std::move(bundled)),
      program_(bundled_ ? std::make_shared<protocol::ParsedProgram>(bundle::outline_of(*bundled_))
                        : parse(request_)) {}

void ParsedSource::rethrow_naming_target(const CompileError& error) const {
  if (error.code() != ErrorCode::unsupported) throw error;
  throw CompileError(error.code(), fmt::format("{} on {}", error.what(), target_title_),
                     error.log());
}

std::shared_ptr<const protocol::ParsedProgram> ParsedSource::parse(
    const protocol::ParseRequest& request) const {
  const TracedCompile span("parse", request.instance.empty() ? request.name : request.instance);
  try {
    return std::make_shared<const protocol::ParsedProgram>(core::parse(request));
  } catch (const CompileError& error) {
    rethrow_naming_target(error);
  }
}

SourceKernel ParsedSource::find_kernel(std::string_view name) const {
  if (name.empty()) throw Error(ErrorCode::invalid_argument, "the kernel's name is empty");
  if (bundled_) return find_bundled(name);
  if (const auto found = look_up(program_->kernels, name); found.size() == 1) {
    if (!found.front()->symbol.empty()) return {program_, *found.front()};
    // A kernel that needs a missing header is listed without a symbol, and the compiler says why.
    name = found.front()->name;
  }
  return instantiate(name);
}

SourceKernel ParsedSource::find_bundled(std::string_view name) const {
  if (const bundle::KernelForms* kernel = bundle::find_kernel(*bundled_, name)) {
    return {program_, kernel->signature, kernel};
  }
  const auto refusal = [&] {
    return CompileError(ErrorCode::not_found, bundle::explain_missing_kernel(*bundled_, name), "");
  };
  if (request_.source.empty() || bundle::relies_on_bundles()) throw refusal();
  SourceKernel kernel = instantiate(name);
  // It must share the variables' buffer with kernels made for another GPU, or by another release.
  const auto lie_alike = [](const protocol::Variable& one, const protocol::Variable& other) {
    return one.name == other.name && one.offset == other.offset && one.type.size == other.type.size;
  };
  if (!std::ranges::equal(kernel.program->variables, program_->variables, lie_alike)) {
    throw refusal();
  }
  return kernel;
}

SourceKernel ParsedSource::instantiate(std::string_view name) const {
  // The compiler knows C++'s rules, and says what is on offer if they find nothing.
  protocol::ParseRequest request = request_;
  request.instance = name;
  try {
    const auto instance = parse(request);
    return {instance, instance->kernels.at(0)};
  } catch (const CompileError& error) {
    // The log is of a line that the user never wrote, and helps only with a template's arguments.
    if (error.code() != ErrorCode::not_found || name.ends_with('>')) throw;
    throw CompileError(error.code(), error.what(), "");
  }
}

std::vector<SourceKernel> ParsedSource::kernels() const {
  std::vector<SourceKernel> all;
  for (const auto& signature : program_->kernels) {
    all.push_back(signature.symbol.empty() || bundled_ ? find_kernel(signature.name)
                                                       : SourceKernel{program_, signature});
  }
  return all;
}

protocol::KernelCode ParsedSource::build(const SourceKernel& kernel,
                                         std::optional<Dim3> block) const {
  if (kernel.bundled != nullptr) {
    return bundle::code_for(*kernel.bundled, request_.target.kind, block);
  }
  protocol::BuildRequest request{.ir = kernel.program->ir,
                                 .symbol = kernel.signature.symbol,
                                 .fast_math = request_.fast_math,
                                 .debug = request_.debug,
                                 .target = request_.target};
  if (block) request.block = {block->x, block->y, block->z};
  const TracedCompile span("build", kernel.signature.name);
  try {
    return core::build(request);
  } catch (const CompileError& error) {
    rethrow_naming_target(error);
  }
}

Dim3 typical_block(const protocol::KernelSignature& signature, std::uint32_t max_threads) {
  if (const auto& required = signature.required_block) {
    return {(*required)[0], (*required)[1], (*required)[2]};
  }
  if (signature.max_threads != 0) max_threads = std::min(max_threads, signature.max_threads);
  return std::min(max_threads, 256U);
}

void check_block(Dim3 block, const protocol::KernelSignature& signature, const DeviceLimits& limits,
                 std::string_view target_name) {
  const auto refuse = [&](ErrorCode code, const std::string& reason) {
    const std::string total = block.x == block.volume() ? "" : fmt::format(" = {}", block.volume());
    throw Error(code, fmt::format("{}: the block has {}{} threads, but {}", signature.name,
                                  spell_shape(block), total, reason));
  };
  if (block.volume() > limits.max_threads) {
    refuse(ErrorCode::limit_exceeded,
           fmt::format("{} allows at most {}", target_name, limits.max_threads));
  }
  const Dim3 most = limits.max_block;
  if (block.x > most.x || block.y > most.y || block.z > most.z) {
    refuse(ErrorCode::limit_exceeded,
           fmt::format("the extents on {} stop at {}", target_name, spell_shape(most)));
  }
  if (signature.max_threads != 0 && block.volume() > signature.max_threads) {
    refuse(ErrorCode::limit_exceeded,
           fmt::format("the kernel's __launch_bounds__ allow at most {}", signature.max_threads));
  }
  if (block.volume() == 0) refuse(ErrorCode::invalid_argument, "it needs at least one");
  if (signature.required_block && block != typical_block(signature, 0)) {
    refuse(ErrorCode::invalid_argument,
           "the kernel's reqd_work_group_size is " + spell_shape(typical_block(signature, 0)));
  }
}

}  // namespace crosswarp::core
