// Putting launches, transfers and events on a CUDA stream.
#include "backends/cuda/queue.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cuda/blas.hpp"
#include "backends/cuda/constant_copies.hpp"
#include "backends/cuda/graph.hpp"
#include "backends/cuda/memory.hpp"
#include "backends/cuda/program.hpp"

namespace crosswarp::backend::cuda {
namespace {

class CudaEvent final : public Event {
 public:
  CudaEvent(CUcontext context, bool timed) : context_(context) {
    const ContextScope scope(context_);
    check(driver().create_event(&event_, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
          "create an event");
  }
  ~CudaEvent() override {
    const ContextScope scope(context_);
    driver().destroy_event(event_);
  }

  bool done() override {
    const ContextScope scope(context_);
    const CUresult result = driver().query_event(event_);
    if (result == CUDA_ERROR_NOT_READY) return false;
    check(result, "query an event");
    return true;
  }

  void wait() override {
    const ContextScope scope(context_);
    check(driver().wait_for_event(event_), "wait for an event");
  }

  double milliseconds_since(const Event& start) override {
    const ContextScope scope(context_);
    float milliseconds = 0;
    check(driver().elapsed_time(&milliseconds, static_cast<const CudaEvent&>(start).event_, event_),
          "time two events");
    return milliseconds;
  }

  CUevent handle() const { return event_; }

 private:
  CUcontext context_;
  CUevent event_ = nullptr;
};

/// The shortest start of `pattern` that it repeats.
std::span<const std::byte> period_of(std::span<const std::byte> pattern) {
  for (std::size_t half = pattern.size() / 2; half != 0; half /= 2) {
    if (!std::ranges::equal(pattern.first(half), pattern.subspan(half))) break;
    pattern = pattern.first(half);
  }
  return pattern;
}

template <typename T>
T value_at(std::span<const std::byte> pattern, std::size_t offset = 0) {
  T value;
  std::memcpy(&value, pattern.data() + offset, sizeof value);
  return value;
}

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(CUcontext context) : context_(context), owned_(true) {
    const ContextScope scope(context_);
    check(making_room([&] { return driver_.create_stream(&stream_, CU_STREAM_NON_BLOCKING); }),
          "create a stream");
  }
  CudaQueue(CUcontext context, CUstream stream) : context_(context), stream_(stream) {
    constants_.distrust();
  }
  ~CudaQueue() override {
    const ContextScope scope(context_);
    blas_.reset();
    if (owned_) driver_.destroy_stream(stream_);
  }

  void launch(const Launch& launch) override {
    const auto& kernel = static_cast<const CudaKernel&>(launch.kernel);
    arguments_.clear();
    for (const Argument& argument : launch.arguments) {
      arguments_.push_back(const_cast<void*>(argument.bytes));
    }
    const auto shared_bytes =
        static_cast<unsigned>(kernel.undeclared_shared_bytes + launch.shared_bytes);

    update_constants(kernel, launch);
    const auto enqueue = [&] {
      return driver_.launch(kernel.function, launch.grid.x, launch.grid.y, launch.grid.z,
                            launch.block.x, launch.block.y, launch.block.z, shared_bytes, stream_,
                            arguments_.data(), nullptr);
    };
    // Binding the context costs a tenth of a launch, and the driver can take it from the stream.
    // One that will not has queued nothing.
    if (launches_unbound_ && kernel.mirrors.empty()) {
      const CUresult result = enqueue();
      if (result == CUDA_SUCCESS) return;
      launches_unbound_ = result == CUDA_ERROR_OUT_OF_MEMORY;
    }

    const ContextScope scope(context_);
    for (const auto& mirror : kernel.mirrors) copy_range(mirror.home, mirror.copy, mirror.bytes);
    check(making_room(enqueue), "launch the kernel");
    for (const auto& mirror : kernel.mirrors) {
      if (mirror.writable) copy_range(mirror.copy, mirror.home, mirror.bytes);
    }
  }

  void write(Place to, const void* from, std::size_t bytes, Transfer transfer) override {
    constants_.note_write(to.memory);
    const ContextScope scope(context_);
    check(driver_.copy_to_device(address_of(to), from, bytes, stream_), "write a buffer");
    // Of pageable memory the driver has taken a copy by now.
    if (transfer == Transfer::blocking && is_pinned(from)) finish();
  }

  void read(Place from, void* to, std::size_t bytes, Transfer transfer) override {
    const ContextScope scope(context_);
    check(driver_.copy_to_host(to, address_of(from), bytes, stream_), "read a buffer");
    if (transfer == Transfer::blocking) finish();
  }

  void copy(Place from, Place to, std::size_t bytes) override {
    constants_.note_write(to.memory);
    const ContextScope scope(context_);
    copy_range(address_of(from), address_of(to), bytes);
  }

  void fill(Place to, std::size_t bytes, std::span<const std::byte> pattern) override {
    constants_.note_write(to.memory);
    const ContextScope scope(context_);
    const CUdeviceptr start = address_of(to);
    const auto period = period_of(pattern);
    if (period.size() == 1) {
      check(driver_.fill_bytes(start, value_at<std::uint8_t>(period), bytes, stream_), filling);
    } else if (period.size() == 2) {
      check(driver_.fill_halves(start, value_at<std::uint16_t>(period), bytes / 2, stream_),
            filling);
    } else if (period.size() == 4) {
      check(driver_.fill_words(start, value_at<std::uint32_t>(period), bytes / 4, stream_),
            filling);
    } else {
      fill_by_doubling(start, bytes, period);
    }
  }

  void gemm(const Gemm& gemm) override {
    const ContextScope scope(context_);
    constants_.note_write(gemm.c.place.memory);
    blas().gemm(gemm);
  }

  void run(Graph& graph) override {
    const ContextScope scope(context_);
    static_cast<CudaGraph&>(graph).launch(stream_);
  }

  std::shared_ptr<Event> record(bool timed) override {
    const ContextScope scope(context_);
    auto event = std::make_shared<CudaEvent>(context_, timed);
    check(driver_.record_event(event->handle(), stream_), "record an event");
    return event;
  }

  bool wait(const std::shared_ptr<Event>& event) override {
    const auto* ours = dynamic_cast<const CudaEvent*>(event.get());
    if (ours == nullptr) return false;
    const ContextScope scope(context_);
    check(driver_.stream_wait(stream_, ours->handle(), 0), "order two queues");
    return true;
  }

  void finish() override {
    const ContextScope scope(context_);
    check(driver_.finish_stream(stream_), "wait for the queue");
    constants_.note_finish();
  }

  void* native() override {
    constants_.distrust();
    return stream_;
  }

  /// Starts cuBLAS, the first time. The context must be bound.
  Blas& blas() { return blas_ ? *blas_ : blas_.emplace(stream_); }

 private:
  static constexpr std::string_view filling = "fill a buffer";

  void copy_range(CUdeviceptr from, CUdeviceptr to, std::size_t bytes) {
    check(driver_.copy_on_device(to, from, bytes, stream_), "copy a buffer");
  }

  void update_constants(const CudaKernel& kernel, const Launch& launch) {
    const std::size_t visible = launch.arguments.size() - kernel.hidden_arguments;
    if (const auto& wanted = kernel.constants) {
      const Place variables = launch.arguments[visible].place;
      if (constants_.needs_copy(wanted->serial, *variables.memory)) {
        const ContextScope scope(context_);
        copy_range(address_of(variables) + wanted->offset, wanted->bank, wanted->bytes);
        constants_.note_copy(wanted->serial);
      }
    }
    // A kernel can write a __constant__ variable only through a pointer that it is given.
    for (const Argument& argument : launch.arguments.first(visible))
      constants_.note_write(argument.place.memory);
    for (const Memory* memory : launch.uses) constants_.note_write(memory);
  }

  /// The driver fills with four bytes at most.
  void fill_by_doubling(CUdeviceptr start, std::size_t bytes, std::span<const std::byte> pattern) {
    for (std::size_t at = 0; at < pattern.size(); at += 4) {
      check(driver_.fill_words(start + at, value_at<std::uint32_t>(pattern, at), 1, stream_),
            filling);
    }
    for (std::size_t done = pattern.size(); done < bytes; done *= 2) {
      copy_range(start, start + done, std::min(done, bytes - done));
    }
  }

  const Driver& driver_ = driver();
  CUcontext context_;
  CUstream stream_ = nullptr;
  bool owned_ = false;
  /// Never on a default stream, which is that of whatever context is bound.
  bool launches_unbound_ = owned_ || (stream_ != nullptr && stream_ != CU_STREAM_LEGACY &&
                                      stream_ != CU_STREAM_PER_THREAD);
  std::optional<Blas> blas_;
  ConstantCopies constants_;
  std::vector<void*> arguments_;  ///< Kept between launches, to spare them an allocation.
};

}  // namespace

std::unique_ptr<Queue> create_queue(CUcontext context) {
  return std::make_unique<CudaQueue>(context);
}

std::unique_ptr<Graph> make_graph(CUcontext context, const std::function<void(Queue&)>& commands,
                                  bool uses_blas) {
  const ContextScope scope(context);
  auto source = std::make_unique<CudaQueue>(context);
  if (uses_blas) source->blas();  // It cannot start during a capture.
  return std::make_unique<CudaGraph>(context, std::move(source), commands);
}

std::unique_ptr<Queue> borrow_queue(CUcontext context, CUstream stream) {
  const ContextScope scope(context);
  CUcontext owner = nullptr;
  check(driver().stream_context(stream, &owner), "borrow the stream");
  if (owner != context) {
    throw Error(ErrorCode::invalid_argument,
                "cannot borrow the stream: it is not in this device's primary context");
  }
  return std::make_unique<CudaQueue>(context, stream);
}

}  // namespace crosswarp::backend::cuda
