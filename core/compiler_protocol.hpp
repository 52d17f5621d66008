// What the library asks of crosswarp-cc and what it gets back, and how compiled code is called.
//
// The compiler reads one encoded Request from standard input and writes one encoded Reply to
// standard output. Work comes in two steps, so that a source is parsed once for all its kernels and
// block shapes: a ParseRequest gives IR, and a BuildRequest turns one kernel of that IR into code.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace crosswarp::protocol {

enum class Dialect : std::uint8_t { cuda, opencl };
enum class TargetKind : std::uint8_t { cpu, ptx, opencl };

/// How emitted OpenCL C exchanges values inside a warp.
enum class OpenclFlavour : std::uint8_t { local_memory, sub_groups, nvidia, amd };

/// Everything about a device that compiled code depends on.
struct Target {
  TargetKind kind = TargetKind::cpu;
  /// "x86-64", "x86-64-v2" to "x86-64-v4", or "sm_90" and its like wherever PTX is understood.
  std::string architecture;
  /// The newest PTX that the driver reads: 85 is 8.5. Zero leaves the choice to the compiler.
  std::uint32_t ptx_version = 0;
  OpenclFlavour flavour = OpenclFlavour::local_memory;
  /// On the CPU, runs one thread at a time even where warps could run as vectors.
  bool thread_at_a_time = false;
  bool fp64 = true;
  bool int64_atomics = true;
  bool device_addresses = true;
  /// With `thread_at_a_time`: the code is a CheckedStep, and reports to the check device.
  bool checks = false;
};

enum class Scalar : std::uint8_t {
  none,  ///< void, or a struct
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64
};

/// A type of device code. `float4` and `float[4]` are both f32 with a size of 16.
struct Type {
  std::string name;
  Scalar scalar = Scalar::none;
  std::uint64_t size = 0;
  std::uint32_t alignment = 1;
};

enum class ParameterKind : std::uint8_t { value, pointer, local_pointer };

struct Parameter {
  std::string name;      ///< Empty if the source gives none.
  std::string spelling;  ///< The whole type, for messages: "const float*".
  ParameterKind kind = ParameterKind::value;
  Type type;               ///< The value's type, or the pointee's.
  bool read_only = false;  ///< Whether the pointee is const.
};

struct KernelSignature {
  std::string name;    ///< With namespaces and template arguments: "blas::gemm<float, 16>".
  std::string symbol;  ///< The function in the IR.
  std::vector<Parameter> parameters;
  std::uint32_t max_threads = 0;  ///< From __launch_bounds__; zero without.
  std::optional<std::array<std::uint32_t, 3>> required_block;  ///< From reqd_work_group_size.
};

/// A __device__ or __constant__ variable, which lives in the program's one variable buffer.
struct Variable {
  std::string name;
  Type type;
  std::uint64_t offset = 0;
  std::string initial_bytes;  ///< Zeros follow these, up to the variable's size.
};

/// A file whose contents, or whose absence, shaped the result.
struct Dependency {
  std::string path;
  std::optional<std::uint64_t> hash;  ///< XXH3-64 of the contents; none if the file was absent.
};

struct ParseRequest {
  std::string source;
  std::string name;  ///< Names the source in messages; quoted includes are sought beside it.
  Dialect dialect = Dialect::cuda;
  std::map<std::string, std::string> defines;
  std::vector<std::string> include_dirs;
  std::map<std::string, std::string> headers;  ///< Files in memory, by the name that includes them.
  /// A kernel to look up by C++'s rules, and to instantiate if it is a template. The reply then
  /// lists that kernel alone. Variables lie where they do without it.
  std::string instance;
  bool fast_math = false;
  bool debug = false;
  Target target;
};

struct ParsedProgram {
  std::string ir;  ///< Opaque outside the compiler.
  std::vector<KernelSignature> kernels;
  std::vector<std::string> kernel_templates;
  std::vector<Variable> variables;
  std::vector<Dependency> dependencies;
  /// For OpenCL C on an OpenCL device: the source with its includes and defines inlined.
  std::string standalone_source;
  std::string warnings;
};

struct BuildRequest {
  std::string ir;
  std::string symbol;
  /// The block shape to specialise on. The OpenCL target needs one; the others can do without.
  std::optional<std::array<std::uint32_t, 3>> block;
  bool fast_math = false;
  bool debug = false;
  Target target;
};

/// A place where checked code calls the checker.
struct CheckedSite {
  /// A meeting is a barrier or a warp operation. A branch only shows that a thread is still at
  /// work.
  enum class Kind : std::uint8_t { access, meeting, fence, block_fence, branch };

  std::string place;  ///< File and line.
  Kind kind = Kind::access;
  bool reads = false;
  bool writes = false;
  bool is_atomic = false;  ///< Or volatile.
  /// Volatile, in a kernel where no thread waits for another: meant for the lanes of one warp.
  bool counts_on_lock_step = false;
  std::uint32_t bytes = 0;
  std::uint32_t alignment = 1;
  /// A vector's elements are its parts, and any other access has one. The masks have a bit for each
  /// part that the source touches, and for each that must have been written before.
  std::uint32_t parts = 1;
  std::uint32_t touched_parts = 1;
  std::uint32_t needed_parts = 0;
  /// For a meeting, the sites that only come after it, as the first and the end of each run.
  std::vector<std::uint32_t> later_runs;
};

/// A parameter or a variable that checked code accesses.
struct CheckedObject {
  /// `own` is a thread's private memory, or a constant.
  enum class Storage : std::uint8_t {
    own,
    shared,
    dynamic_shared,
    variable,
    buffer_argument,
    local_argument
  };

  std::string name;
  Storage storage = Storage::own;
  std::uint32_t argument = 0;
  std::uint64_t bytes = 0;          ///< Zero if the launch decides.
  std::uint64_t element_bytes = 0;  ///< Zero if unknown.
  std::vector<std::uint64_t> extents;
};
inline constexpr std::uint32_t unknown_object = ~0U;

struct CheckTable {
  std::vector<CheckedSite> sites;
  std::vector<CheckedObject> objects;
  /// In the arena, static shared memory ends here, and each thread has a context from there on.
  std::uint64_t shared_end = 0;
  std::uint64_t contexts_offset = 0;
  std::uint64_t context_bytes = 0;
};

/// One kernel as PTX, OpenCL C 1.2 or an ELF shared object.
///
/// Its arguments are the source's, with each __local pointer as a 32-bit offset into dynamic shared
/// memory; then a pointer to the variables, if `uses_variables`; then a pointer to a message
/// buffer, if `uses_messages`.
///
/// - PTX takes them as they are.
/// - OpenCL C takes each pointer as a buffer and a 64-bit byte offset, and last, if
///   `uses_dynamic_shared`, a local pointer. A work-group is the block flattened to one dimension:
///   the local size is (threads, 1, 1) and the global size (grid.x * threads, grid.y, grid.z).
/// - Native code is a CpuEntry.
struct KernelCode {
  std::string code;
  std::string entry;
  std::uint64_t static_shared_bytes = 0;  ///< With what the target adds for its own use.
  bool uses_dynamic_shared = false;
  bool uses_variables = false;
  bool uses_messages = false;
  /// Native code only: the arena that one worker needs, before the dynamic shared memory.
  std::uint64_t arena_bytes = 0;
  /// Says which slower form was chosen and why, if one was.
  std::string remarks;
  CheckTable checks;  ///< Only if the target `checks`.
};

enum class FailureKind : std::uint8_t { source, unknown_kernel, unsupported, internal };

struct Failure {
  FailureKind kind = FailureKind::internal;
  std::string message;  ///< One line, which starts with file and line where there is one.
  std::string log;
};

using Request = std::variant<ParseRequest, BuildRequest>;
using Reply = std::variant<Failure, ParsedProgram, KernelCode>;

std::string encode(const Request& request);
std::string encode(const Reply& reply);
/// These give nothing for bytes that `encode` did not write.
std::optional<Request> decode_request(std::string_view bytes);
std::optional<Reply> decode_reply(std::string_view bytes);

/// The part of a native launch that all workers share.
struct CpuLaunch {
  /// The arguments in order, each padded to a multiple of `cpu_argument_alignment` bytes.
  const void* arguments;
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  bool disjoint = false;  ///< Whether no two of the pointer arguments reach the same memory.
};
inline constexpr std::uint64_t cpu_argument_alignment = 16;
inline constexpr std::uint64_t cpu_arena_alignment = 4096;

/// Runs the blocks numbered [first, last), x fastest. `arena` is the calling worker's own, and
/// holds `arena_bytes` and then the launch's dynamic shared memory. Its contents need not be kept.
using CpuEntry = void (*)(const CpuLaunch* launch, std::uint64_t first, std::uint64_t last,
                          void* arena);

/// The start of the arena, for barriers that count.
struct Votes {
  std::uint32_t counted;   ///< At the barrier that was passed last.
  std::uint32_t counting;  ///< For the barrier ahead.
};

/// Why a thread that runs alone has stopped.
enum class Wait : std::uint32_t {
  none,
  finished,
  barrier,
  turn,
  warp_sync,
  shuffle,
  ballot,
  active_mask
};

/// The start of such a thread's context.
struct Thread {
  std::uint32_t resume;
  Wait wait;
  std::uint32_t operands[3];  ///< Of the warp operation: mask, value, lane.
  std::uint32_t result;
};

struct CheckedLaunch {
  CpuLaunch common;
  /// Is called at each site, and gives the address to use. `base` is where `object` starts.
  void* (*check)(CheckedLaunch* launch, void* address, const void* base, std::uint32_t object,
                 std::uint32_t site);
};

/// Runs one thread of the block (x, y, z) until it must wait. `context` starts as zeros.
using CheckedStep = void (*)(CheckedLaunch* launch, const void* arguments, void* arena,
                             void* dynamic_shared, Thread* context, std::uint32_t x,
                             std::uint32_t y, std::uint32_t z, std::uint32_t warp,
                             std::uint32_t lane);

/// Device printf and failed assertions reach the host through a buffer of 32-bit words: this
/// header, then records. A thread reserves a record by adding its length to `used` if `used` is
/// still within `capacity`. A record that does not fit is counted in `dropped`; the first such
/// leaves a length of zero at its place, if that lies inside the buffer.
///
/// A record is its length in words, a MessageKind, and items. An item is a MessageItem and its
/// payload: one word for `word`, two (low first) for `double_word` and `real`, and for `text` a
/// byte count and the bytes, padded to whole words. The first item is a printf format; the rest are
/// its arguments. An OpenCL C vector argument is an item for each element.
struct MessageHeader {
  std::uint32_t capacity;  ///< Words after this header.
  std::uint32_t used;
  std::uint32_t dropped;
  std::uint32_t failed;  ///< Set by any failure, even one whose record was dropped.
};
enum class MessageKind : std::uint8_t { print, failure };
enum class MessageItem : std::uint8_t { word, double_word, real, text };

}  // namespace crosswarp::protocol
