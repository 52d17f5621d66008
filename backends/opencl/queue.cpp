// Putting launches, transfers and events on an OpenCL command queue.
#include "backends/opencl/queue.hpp"

#include "backends/opencl/blas.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"

namespace crosswarp::backend::opencl {
namespace {

/// NVIDIA's driver fills with 32-bit arithmetic, so a fill that reaches further is made of copies.
constexpr std::size_t fill_reach = std::size_t{1} << 31;
constexpr std::size_t fill_piece = std::size_t{16} << 20;

class OpenclEvent final : public Event {
 public:
  OpenclEvent(cl_context context, cl_event event) : context_(context), event_(event) {}

  bool done() override {
    cl_int state = CL_QUEUED;
    check_wait(driver().event_info(handle(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                   &state, nullptr),
               "query an event");
    if (state < 0) check_wait(state, "run the queue's work");
    return state == CL_COMPLETE;
  }

  void wait() override {
    const cl_event event = handle();
    check_wait(driver().wait_for_events(1, &event), "wait for an event");
  }

  double milliseconds_since(const Event& start) override {
    return static_cast<double>(nanoseconds() -
                               static_cast<const OpenclEvent&>(start).nanoseconds()) *
           1e-6;
  }

  cl_context context() const { return context_; }
  cl_event handle() const { return event_.get(); }

 private:
  std::int64_t nanoseconds() const {
    std::int64_t time = 0;
    check(driver().event_time(handle(), CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
          "time an event, whose queue needs CL_QUEUE_PROFILING_ENABLE");
    return time;
  }

  cl_context context_;
  Owned<cl_event> event_;
};

class OpenclQueue final : public Queue {
 public:
  OpenclQueue(cl_context context, cl_command_queue queue) : context_(context), queue_(queue) {}

  void launch(const Launch& launch) override {
    const cl_int status = static_cast<OpenclKernel&>(launch.kernel).enqueue(handle(), launch);
    if (status == CL_OUT_OF_RESOURCES) {
      // The same status may report an earlier fault, which waiting tells apart.
      finish();
      throw Error(ErrorCode::limit_exceeded,
                  "cannot launch the kernel: the block needs more registers or shared memory than "
                  "the device has");
    }
    submit(status, "launch the kernel");
  }

  void write(Place to, const void* from, std::size_t bytes, Transfer transfer) override {
    const cl_int status = making_room([&] {
      return driver_.write(handle(), buffer_of(to), transfer == Transfer::blocking, to.offset,
                           bytes, from, 0, nullptr, nullptr);
    });
    conclude(status, transfer, "write a buffer");
  }

  void read(Place from, void* to, std::size_t bytes, Transfer transfer) override {
    const cl_int status = making_room([&] {
      return driver_.read(handle(), buffer_of(from), transfer == Transfer::blocking, from.offset,
                          bytes, to, 0, nullptr, nullptr);
    });
    conclude(status, transfer, "read a buffer");
  }

  void copy(Place from, Place to, std::size_t bytes) override {
    copy(buffer_of(from), from.offset, to, bytes, "copy a buffer");
  }

  void fill(Place to, std::size_t bytes, std::span<const std::byte> pattern) override {
    if (to.offset + bytes < fill_reach) return fill(buffer_of(to), to.offset, bytes, pattern);
    const std::size_t piece = std::min(bytes, fill_piece);
    cl_int status = CL_SUCCESS;
    const Owned<cl_mem> filled(
        driver_.create_buffer(context_, CL_MEM_READ_WRITE, piece, nullptr, &status));
    check(status, "fill a buffer");
    fill(filled.get(), 0, piece, pattern);
    for (std::size_t done = 0; done < bytes; done += piece) {
      copy(filled.get(), 0, {to.memory, to.offset + done}, std::min(piece, bytes - done),
           "fill a buffer");
    }
  }

  void gemm(const Gemm& gemm) override {
    const auto turn = take_turn();
    enqueue_gemm(handle(), gemm);
    submit(CL_SUCCESS, "multiply the matrices");
  }

  std::shared_ptr<Event> record(bool /*timed*/) override {
    cl_event marker = nullptr;
    const cl_int status = driver_.marker(handle(), 0, nullptr, &marker);
    auto event = std::make_shared<OpenclEvent>(context_, marker);
    submit(status, "record an event");
    return event;
  }

  bool wait(const std::shared_ptr<Event>& event) override {
    const auto* ours = dynamic_cast<const OpenclEvent*>(event.get());
    if (ours == nullptr || ours->context() != context_) return false;
    const cl_event awaited = ours->handle();
    submit(driver_.barrier(handle(), 1, &awaited, nullptr), "order two queues");
    return true;
  }

  void finish() override { check_wait(driver_.finish(handle()), "wait for the queue"); }

  void* native() override { return handle(); }

 private:
  cl_command_queue handle() const { return queue_.get(); }

  void fill(cl_mem buffer, std::size_t offset, std::size_t bytes,
            std::span<const std::byte> pattern) {
    submit(making_room([&] {
             return driver_.fill(handle(), buffer, pattern.data(), pattern.size(), offset, bytes, 0,
                                 nullptr, nullptr);
           }),
           "fill a buffer");
  }

  void copy(cl_mem from, std::size_t offset, Place to, std::size_t bytes, std::string_view action) {
    submit(making_room([&] {
             return driver_.copy(handle(), from, buffer_of(to), offset, to.offset, bytes, 0,
                                 nullptr, nullptr);
           }),
           action);
  }

  /// A driver may sit on a command until its queue is flushed, while the host polls for it or
  /// another queue waits for it.
  void submit(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) status = driver_.flush(handle());
    if (status == CL_SUCCESS) return;
    // If an earlier kernel's fault is the cause, report that.
    finish();
    throw_failure(status, action);
  }

  void conclude(cl_int status, Transfer transfer, std::string_view action) {
    if (transfer == Transfer::blocking) {
      check_wait(status, action);
    } else {
      submit(status, action);
    }
  }

  const Driver& driver_ = driver();
  cl_context context_;
  Owned<cl_command_queue> queue_;
};

}  // namespace

std::unique_ptr<Queue> create_queue(const Context& context) {
  cl_int status = CL_SUCCESS;
  const cl_command_queue queue =
      driver().create_queue(context.handle, context.device.id, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "create a queue");
  return std::make_unique<OpenclQueue>(context.handle, queue);
}

std::unique_ptr<Queue> borrow_queue(const Context& context, cl_command_queue queue) {
  const auto queue_info = driver().queue_info;
  if (query<cl_context>(queue_info, queue, CL_QUEUE_CONTEXT) != context.handle ||
      query<cl_device_id>(queue_info, queue, CL_QUEUE_DEVICE) != context.device.id) {
    throw Error(ErrorCode::invalid_argument,
                "cannot borrow the command queue: it is another context's or device's, which "
                "Device::borrow can open");
  }
  if ((query<cl_command_queue_properties>(queue_info, queue, CL_QUEUE_PROPERTIES) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw Error(ErrorCode::invalid_argument, "cannot borrow the command queue: it is out of order");
  }
  check(driver().retain_queue(queue), "borrow the command queue");
  return std::make_unique<OpenclQueue>(context.handle, queue);
}

}  // namespace crosswarp::backend::opencl
