// The exceptions' constructors, and the one home of their type information.
#include <crosswarp/error.hpp>

#include <utility>

namespace crosswarp {

std::string_view v0::name_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument: return "invalid_argument";
    case ErrorCode::device_not_found: return "device_not_found";
    case ErrorCode::out_of_memory: return "out_of_memory";
    case ErrorCode::limit_exceeded: return "limit_exceeded";
    case ErrorCode::file_error: return "file_error";
    case ErrorCode::compile_failed: return "compile_failed";
    case ErrorCode::not_found: return "not_found";
    case ErrorCode::unsupported: return "unsupported";
    case ErrorCode::compiler_unavailable: return "compiler_unavailable";
    case ErrorCode::kernel_failed: return "kernel_failed";
    case ErrorCode::device_lost: return "device_lost";
    case ErrorCode::driver_failed: return "driver_failed";
    case ErrorCode::internal: break;
  }
  return "internal";
}

Error::Error(ErrorCode code, const std::string& message)
    : std::runtime_error(message), code_(code) {}
Error::~Error() = default;

CompileError::CompileError(ErrorCode code, const std::string& message, std::string log)
    : Error(code, message), log_(std::move(log)) {}
CompileError::~CompileError() = default;

KernelError::KernelError(const std::string& message, bool device_usable)
    : Error(ErrorCode::kernel_failed, message), device_usable_(device_usable) {}
KernelError::~KernelError() = default;

}  // namespace crosswarp
