// What the manual's C++ fragments take for granted. Each is the body of a method of a new Scene.
#pragma once

#include <crosswarp/crosswarp.hpp>

#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

namespace crosswarp::docs {

/// An application's own driver object. It throws device_not_found on a machine without the driver.
struct Native {
  operator void*() const { return make(); }

  std::function<void*()> make;
};

struct Scene {
  template <typename T>
  Buffer<T> ones(std::size_t count) const {
    return queue.upload(std::vector<T>(count, 1));
  }

  /// A queue and memory of another backend, which last as long as the scene.
  void* queue_of(const char* backend) {
    return lent_queues.emplace_back(Device::select(backend)).native();
  }
  void* memory_of(const char* backend) {
    const Queue filler(Device::select(backend));
    return lent_buffers.emplace_back(filler.upload(host_x)).native();
  }

  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  int m = 20, n = 1000, k = 30;
  std::vector<float> host_x = std::vector<float>(n, 1), host_y = host_x;

  Device device = Device::select();
  Queue queue{device};
  Program program = Program::from_file(device, "saxpy.cu");
  Kernel saxpy = program.kernel("saxpy");

  Buffer<float> x = ones<float>(n), y = ones<float>(n), total = ones<float>(1);
  Buffer<float> a = ones<float>(Dim3(m, k).volume()), b = ones<float>(Dim3(k, n).volume());
  Buffer<float> c = ones<float>(Dim3(m, n).volume()), pixels = ones<float>(Dim3(640, 480).volume());
  Buffer<int> keys = ones<int>(n), values = ones<int>(n), counts = ones<int>(16);
  Buffer<std::int64_t> indices = ones<std::int64_t>(m);

  File source_file{std::fopen("x.npy", "rb"), std::fclose}, sink_file{std::tmpfile(), std::fclose};
  std::FILE* source = source_file.get();
  std::FILE* sink = sink_file.get();

  std::vector<Buffer<float>> lent_buffers;
  std::vector<Queue> lent_queues;
  Native stream{[this] { return queue_of("cuda"); }};
  Native pointer{[this] { return memory_of("cuda"); }};
  Native context{[] { return Device::select("opencl").native().context; }};
  Native device_id{[] { return Device::select("opencl").native().device; }};
  Native command_queue{[this] { return queue_of("opencl"); }};
  Native memory{[this] { return memory_of("opencl"); }};
};

struct Fragment {
  const char* place;
  void (*run)();  ///< Null for one that needs several MPI ranks.
};

/// extract.cpp writes the definition.
extern const std::vector<Fragment> fragments;

}  // namespace crosswarp::docs
