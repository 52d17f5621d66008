// Sends a request to the front end, or through the passes to its target.
#include "compiler/compile.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>

#include "compiler/failure.hpp"
#include "compiler/frontend/parse.hpp"
#include "compiler/targets/targets.hpp"

namespace crosswarp::compiler {
namespace {

protocol::KernelCode build_for_target(const PortableKernel& kernel,
                                      const protocol::BuildRequest& request) {
  switch (request.target.kind) {
    case protocol::TargetKind::cpu: return build_for_cpu(kernel, request);
    case protocol::TargetKind::ptx: return build_for_ptx(kernel, request);
    case protocol::TargetKind::opencl: return build_for_opencl(kernel, request);
    default: internal_error("unknown target");
  }
}

/// Without a handler, LLVM ends the process at a code generator's first error.
void collect_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  llvm::raw_string_ostream stream(*static_cast<std::string*>(errors));
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  stream << '\n';
}

protocol::Reply answer(const protocol::BuildRequest& request) {
  std::string errors;
  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack(collect_error, &errors);
  const std::unique_ptr<llvm::Module> module = read_module(request.ir, context);
  protocol::KernelCode code = build_for_target(make_portable_kernel(*module, request), request);
  if (errors.empty()) return code;
  return protocol::Failure{protocol::FailureKind::unsupported, errors.substr(0, errors.find('\n')),
                           errors};
}

protocol::Reply answer(const protocol::ParseRequest& request) { return parse(request); }

}  // namespace

std::unique_ptr<llvm::Module> read_module(const std::string& ir, llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(ir, "program"), context);
  if (!module) internal_error("the IR cannot be read: " + llvm::toString(module.takeError()));
  return std::move(*module);
}

protocol::Reply compile(const protocol::Request& request) {
  try {
    return std::visit([](const auto& step) { return answer(step); }, request);
  } catch (const CompileFailure& error) {
    return error.failure;
  } catch (const std::exception& error) {
    return protocol::Failure{protocol::FailureKind::internal,
                             std::string("internal compiler error: ") + error.what()};
  }
}

}  // namespace crosswarp::compiler
