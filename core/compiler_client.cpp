// The kernel cache: replies of crosswarp-cc, keyed by the request and the compiler's build.
//
// A parse also depends on files, so its entry holds only while each is as the compiler found it. A
// build depends on nothing but its request, which has the IR in it.
#include "core/compiler_client.hpp"

#include <crosswarp/error.hpp>

#include <algorithm>

#include "core/cache.hpp"
#include "core/compiler_process.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"

namespace crosswarp::core {
namespace {

bool is_unchanged(const protocol::Dependency& dependency) {
  const std::optional<std::string> contents = read_file(dependency.path);
  return contents ? hash_of(*contents) == dependency.hash : !dependency.hash;
}

bool is_current(const protocol::ParsedProgram& program) {
  return std::ranges::all_of(program.dependencies, is_unchanged);
}

bool is_current(const protocol::KernelCode&) { return true; }

bool reads_files(const protocol::ParsedProgram& program) { return !program.dependencies.empty(); }
bool reads_files(const protocol::KernelCode&) { return false; }

ErrorCode code_for(protocol::FailureKind kind) {
  switch (kind) {
    case protocol::FailureKind::source: return ErrorCode::compile_failed;
    case protocol::FailureKind::unknown_kernel: return ErrorCode::not_found;
    case protocol::FailureKind::unsupported: return ErrorCode::unsupported;
    case protocol::FailureKind::internal: break;
  }
  return ErrorCode::internal;
}

/// `folder` is where the request's relative paths start. It joins the key only of a result that
/// looked at files.
template <typename Result>
Result ask(std::string_view kind, const protocol::Request& request, const std::string& folder,
           std::string_view subject) {
  const CompilerProgram compiler = find_compiler();
  const std::string encoded = protocol::encode(request);
  const std::string key = compiler.build + encoded;

  std::optional<std::string> entry = cache_load(kind, key);
  if (!entry && !folder.empty()) entry = cache_load(kind, key + folder);
  if (entry) {
    auto cached = protocol::decode_reply(*entry);
    auto* result = cached ? std::get_if<Result>(&*cached) : nullptr;
    if (result != nullptr && is_current(*result)) return std::move(*result);
  }

  protocol::Reply reply = run_compiler(compiler, encoded, subject);
  if (auto* failure = std::get_if<protocol::Failure>(&reply)) {
    throw CompileError(code_for(failure->kind), failure->message, std::move(failure->log));
  }
  if (!std::holds_alternative<Result>(reply)) {
    throw CompileError(ErrorCode::internal, compiler.path + " answered another question", "");
  }
  cache_store(kind, reads_files(std::get<Result>(reply)) ? key + folder : key,
              protocol::encode(reply));
  return std::get<Result>(std::move(reply));
}

}  // namespace

protocol::ParsedProgram parse(const protocol::ParseRequest& request) {
  return ask<protocol::ParsedProgram>(
      "parse", request, request.name.starts_with('/') ? "" : absolute_path("."), request.name);
}

protocol::KernelCode build(const protocol::BuildRequest& request) {
  return ask<protocol::KernelCode>("build", request, "", request.symbol);
}

}  // namespace crosswarp::core
