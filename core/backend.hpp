// The whole of what a backend implements.
//
// Core has checked every argument and limit before a call, passes no empty transfer or grid, and
// keeps memory and kernels alive until the work that uses them is done. It serialises the calls on
// one Queue; all other calls may come from several threads at once. A Device is never destroyed.
// Nothing else is destroyed once the process has begun to exit, or in the child of a fork.
//
// A failure is an Error. ErrorCode::out_of_memory from an allocation makes core free what it can
// and try again. A KernelError that leaves the device unusable makes core latch the device as lost.
#pragma once

#include <crosswarp/device.hpp>
#include <crosswarp/dim3.hpp>
#include <crosswarp/error.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/compiler_protocol.hpp"

namespace crosswarp::backend {

/// The root of the objects that a backend hands to core.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

/// Device memory, or pinned host memory.
struct Memory : Object {
  /// The pool is about to hand it out as a buffer of so many bytes.
  virtual void renew(std::size_t /*bytes*/) {}

  void* native = nullptr;     ///< The device pointer or cl_mem; the host pointer if pinned.
  std::uint64_t address = 0;  ///< As device code sees it; zero if it has none.
  // Core sets these, for a backend that keeps copies of a program's variables.
  std::atomic<bool> holds_variables = false;
  std::atomic<bool> is_exposed = false;  ///< Such memory, once the application can write it unseen.
};

/// A position in device memory.
struct Place {
  Memory* memory = nullptr;
  std::size_t offset = 0;
};

class Event : public Object {
 public:
  /// Never blocks. Polling alone must lead to true, so flush the queue.
  virtual bool done() = 0;
  virtual void wait() = 0;
  /// Both events are timed, done and of one device.
  virtual double milliseconds_since(const Event& start) = 0;
};

/// A kernel that is loaded and ready to launch.
struct Kernel : Object {
  /// How many blocks a compute unit holds at a time, if the driver can tell.
  virtual std::optional<std::uint32_t> resident_blocks(std::uint32_t /*threads*/,
                                                       std::size_t /*dynamic_shared_bytes*/) const {
    return std::nullopt;
  }

  std::uint32_t max_threads = 0;  ///< In a block, as the driver reports for this kernel.
  std::uint32_t registers = 0;    ///< Of a thread; zero if the driver does not tell.
  /// Core takes the larger of this and the compiler's figure.
  std::size_t static_shared_bytes = 0;
  /// For passed-through source, whose blocks are not flattened: the driver's largest extents.
  std::optional<Dim3> max_block;
};

/// What a kernel is loaded from.
struct Code {
  const protocol::KernelCode& compiled;
  std::optional<Dim3> block;  ///< The shape that it was made for, if any.
  /// `compiled.code` is the user's own OpenCL C, which all kernels of the program share, and
  /// `compiled.entry` is the kernel's name. Pointers then have no offset, blocks keep their three
  /// dimensions, and `__local` parameters get Argument::Kind::local.
  bool passed_through = false;
  bool fast_math = false;
  bool debug = false;
};

struct Argument {
  enum class Kind : std::uint8_t { value, pointer, local };
  Kind kind;
  /// A value's bytes, or the 8 bytes of a pointer's device address. Valid during the call.
  const void* bytes;
  std::size_t size;  ///< Of `bytes`, or of the local memory, which is never zero.
  Place place;       ///< A pointer's target. Its memory is null for a null pointer.
  /// The bytes that a pointer, or an offset into dynamic shared memory, may reach, if core knows.
  std::size_t extent = SIZE_MAX;
};

struct Launch {
  Kernel& kernel;
  Dim3 grid;
  Dim3 block;
  std::size_t shared_bytes;  ///< All dynamic shared memory, but for arguments of Kind::local.
  /// As protocol::KernelCode lists them, up to and with the variables and the message buffer.
  std::span<const Argument> arguments;
  std::span<Memory* const> uses;  ///< What the kernel reaches through pointers inside data.
};

/// C = alpha * op(A) * op(B) + beta * C, row-major, where op(A) is m by k. No extent is zero. If
/// beta is zero, C is not read.
struct Gemm {
  struct Operand {
    Place place;
    std::size_t leading = 0;  ///< Elements from one stored row to the next.
    std::size_t stride = 0;   ///< Elements from one matrix of the batch to the next.
    bool transposed = false;  ///< Never for C.
  };
  protocol::Scalar scalar = protocol::Scalar::f32;  ///< Of A and B.
  protocol::Scalar output = protocol::Scalar::f32;  ///< Of C.
  std::size_t m = 0, n = 0, k = 0, batch = 1;
  double alpha = 1, beta = 0;
  Operand a, b, c;
  bool allow_tf32 = false;
};

/// Whether a transfer may use its host memory after the call has returned.
enum class Transfer : std::uint8_t { blocking, asynchronous };

/// The driver's own form of a list of commands. Several queues may run it at once.
struct Graph : Object {
  void* native = nullptr;
};

/// In order and asynchronous. Core finishes a queue before destroying it.
class Queue : public Object {
 public:
  virtual void launch(const Launch& launch) = 0;
  virtual void write(Place to, const void* from, std::size_t bytes, Transfer transfer) = 0;
  virtual void read(Place from, void* to, std::size_t bytes, Transfer transfer) = 0;
  /// The two ranges may be in one Memory, but do not overlap.
  virtual void copy(Place from, Place to, std::size_t bytes) = 0;
  /// The pattern has 1, 2, 4, 8 or 16 bytes; the offset and `bytes` are multiples of that.
  virtual void fill(Place to, std::size_t bytes, std::span<const std::byte> pattern) = 0;
  /// Called only for a product that Device::check_gemm has passed.
  virtual void gemm(const Gemm& gemm) = 0;
  /// Called only if Device::make_graph gives graphs.
  virtual void run(Graph& /*graph*/) {}

  /// An event may outlive its queue.
  virtual std::shared_ptr<Event> record(bool timed) = 0;
  /// Holds later work back until an event of any backend. On false, core blocks the host instead.
  virtual bool wait(const std::shared_ptr<Event>& event) = 0;
  virtual void finish() = 0;
  virtual void* native() = 0;
};

/// A source that the vendor's compiler has built. Of a parameter, only `type.size` is known.
class VendorProgram : public Object {
 public:
  struct Entry {
    protocol::KernelSignature signature;
    std::unique_ptr<Kernel> kernel;
  };
  struct Variable {
    std::unique_ptr<Memory> memory;
    std::size_t bytes = 0;
  };

  /// Both take a name in C++, may compile again, and give nothing if there is no such thing. Core
  /// serialises the calls, and destroys their results before the program.
  virtual std::optional<Entry> kernel(std::string_view name) = 0;
  virtual std::optional<Variable> variable(std::string_view name) = 0;

  std::vector<std::string> kernel_names;
  std::string warnings;
};

/// What one compute unit of a GPU has for the blocks that share it.
struct UnitLimits {
  std::uint32_t threads = 0;
  std::uint32_t blocks = 0;
  std::uint32_t registers = 0;
  std::size_t shared_bytes = 0;
  std::size_t reserved_shared_bytes = 0;  ///< What the driver adds to each block's.
};

class Device : public Object {
 public:
  /// Called once, before the first compilation. It may run self-tests through this device's other
  /// methods and core/compiler_client.hpp.
  virtual protocol::Target target() = 0;

  /// Aligned to 256 bytes at least. Core has padded the end; pad the front too if that is free.
  virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
  virtual std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) = 0;
  virtual std::unique_ptr<Memory> borrow_memory(void* native, std::size_t bytes) = 0;

  virtual std::unique_ptr<Queue> create_queue() = 0;
  virtual std::unique_ptr<Queue> borrow_queue(void* native) = 0;

  /// Throws CompileError if the driver refuses the code.
  virtual std::unique_ptr<Kernel> load(const Code& code) = 0;

  /// Loads the vendor's BLAS and gives its name, or throws to say why it cannot. Called once.
  virtual std::string load_blas() = 0;
  /// Throws Error (unsupported or limit_exceeded) for a product that the loaded BLAS lacks.
  virtual void check_gemm(const Gemm& /*gemm*/) {}

  /// A graph of what `commands` puts on the queue that it is given, none of which blocks or is an
  /// event. Null if the driver has no graphs; core then replays the commands itself.
  virtual std::unique_ptr<Graph> make_graph(const std::function<void(Queue&)>& /*commands*/,
                                            bool /*uses_blas*/) {
    return nullptr;
  }

  /// Whether Queue::copy also takes the memory of `other`, on either side.
  virtual bool reaches(const Device& /*other*/) const { return false; }

  /// Compiles with NVRTC or its like; null if the backend has no such compiler. Throws CompileError
  /// for the source's errors, and Error if the compiler is not installed.
  virtual std::unique_ptr<VendorProgram> vendor_compile(const protocol::ParseRequest&) {
    return nullptr;
  }

  virtual NativeDevice native() = 0;

  /// The clock and the bandwidth, if they are known. Core adds what the architecture implies.
  virtual Hardware hardware() { return {}; }

  // The constructor fills these in, all but `info.id` and `info.backend`.
  DeviceInfo info;
  Capabilities capabilities;
  DeviceLimits limits;
  UnitLimits unit;                       ///< If this is left empty, core goes by the architecture.
  bool prefers_vendor_compiler = false;  ///< Makes Compiler::automatic mean Compiler::vendor.
};

/// What follows the slashes of a device's name: `cpu/threads=4/isa=avx2`.
using Options = std::map<std::string, std::string, std::less<>>;

/// A backend's line in backends/registry.cpp.
struct Backend {
  std::string_view name;
  /// Loads the driver and counts its devices. Throws to say why there is none. Called once.
  std::size_t (*count_devices)();
  /// Listing devices opens them all, so leave what is costly, such as a context, until it is
  /// needed. Throws, saying what is on offer, for an option that it does not know.
  std::unique_ptr<Device> (*open)(std::size_t index, const Options& options);
  /// Opens a device on the application's own context. May be null.
  std::unique_ptr<Device> (*borrow)(NativeDevice native);
  /// If not, its devices are opened only by their name.
  bool is_listed = true;
};

/// All backends, in order of preference.
std::span<const Backend> registry();

}  // namespace crosswarp::backend
