// Calls the compiler in this process.
#include "tests/compiler/compile_source.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/compile.hpp"
#include "compiler/failure.hpp"
#include "compiler/passes/portable_kernel.hpp"

namespace crosswarp::tests {
namespace {

template <typename Result>
Result result_of(const protocol::Request& request) {
  protocol::Reply reply = compiler::compile(request);
  if (auto* failure = std::get_if<protocol::Failure>(&reply)) {
    throw std::runtime_error(failure->message + "\n" + failure->log);
  }
  return std::get<Result>(std::move(reply));
}

}  // namespace

protocol::ParsedProgram parsed(const protocol::ParseRequest& request) {
  return result_of<protocol::ParsedProgram>(request);
}

protocol::BuildRequest build_request(const protocol::ParseRequest& request, Block block) {
  const protocol::ParsedProgram program = parsed(request);
  return {program.ir,    program.kernels.at(0).symbol, block, request.fast_math, request.debug,
          request.target};
}

protocol::KernelCode built(const protocol::BuildRequest& request) {
  return result_of<protocol::KernelCode>(request);
}

std::string portable_text(const protocol::ParseRequest& request, Block block) {
  const protocol::BuildRequest build = build_request(request, block);
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = compiler::read_module(build.ir, context);
  compiler::make_portable_kernel(*module, build);
  llvm::StripDebugInfo(*module);
  std::string text;
  llvm::raw_string_ostream(text) << *module;
  return text;
}

protocol::Failure failure_of(const protocol::ParseRequest& request) {
  const protocol::Reply reply = compiler::compile(request);
  if (const auto* failure = std::get_if<protocol::Failure>(&reply)) return *failure;
  try {
    portable_text(request);
  } catch (const compiler::CompileFailure& error) {
    return error.failure;
  }
  throw std::runtime_error("the source was meant to fail, but compiles");
}

std::size_t count_of(std::string_view text, std::string_view part) {
  return llvm::StringRef(text).count(part);
}

}  // namespace crosswarp::tests
