// The exceptions that report every failure.
#pragma once

#include <crosswarp/export.hpp>

#include <stdexcept>
#include <string>
#include <string_view>

namespace crosswarp::inline v0 {

/// The kind of a failure. Later releases may add kinds at the end.
enum class ErrorCode {
  invalid_argument,      ///< A wrong argument, size, option or handle.
  device_not_found,      ///< No device matches, or its backend is missing.
  out_of_memory,         ///< Too large an allocation, or none is left.
  limit_exceeded,        ///< Too large a block or grid, or too much shared memory.
  file_error,            ///< A file cannot be read or written.
  compile_failed,        ///< The source has an error.
  not_found,             ///< The program has no such kernel or variable.
  unsupported,           ///< The device, or this build, lacks a feature or a library.
  compiler_unavailable,  ///< crosswarp-cc cannot be found or started.
  kernel_failed,         ///< A kernel faulted or failed an assertion.
  device_lost,           ///< An earlier failure left the device unusable.
  driver_failed,         ///< A driver or a vendor's library reported something else.
  internal               ///< A fault in Crosswarp.
};

/// The enumerator's own name: "out_of_memory".
CROSSWARP_API std::string_view name_of(ErrorCode code);

/// Any failure of the library.
class CROSSWARP_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message);
  ~Error() override;

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

/// Source that cannot be compiled. `what()` is the first error, with its file and line.
class CROSSWARP_API CompileError : public Error {
 public:
  CompileError(ErrorCode code, const std::string& message, std::string log);
  ~CompileError() override;

  /// All that the compiler said.
  const std::string& log() const noexcept { return log_; }

 private:
  std::string log_;
};

/// A fault or a failed assertion in device code, thrown by the next wait.
class CROSSWARP_API KernelError : public Error {
 public:
  KernelError(const std::string& message, bool device_usable);
  ~KernelError() override;

  /// If false, all further work on the device fails with ErrorCode::device_lost.
  bool device_usable() const noexcept { return device_usable_; }

 private:
  bool device_usable_;
};

}  // namespace crosswarp::inline v0
