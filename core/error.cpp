// The exceptions' constructors, and the one home of their type information.
#include <crosswarp/error.hpp>

#include <utility>

namespace crosswarp {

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
