// What the tests of the library have in common.
#pragma once

#include <sys/mman.h>

#include <crosswarp/matrix.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>

#include "kernels/device_class.hpp"
#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {

/// How a test lays a matrix out in its buffer.
struct Storage {
  bool transposed = false;
  std::size_t padding = 0;  ///< Elements after each stored row, and after each matrix.
  std::size_t offset = 0;   ///< Elements before the first.
  bool single = false;      ///< One matrix serves the whole batch.
};

/// A batch of matrices on the host, indexed without the library's help.
template <typename T>
class HostMatrices {
 public:
  /// Every element is `filler` at first, and those outside the matrices stay so.
  HostMatrices(std::size_t rows, std::size_t columns, std::size_t batch, Storage storage, T filler)
      : storage_(storage),
        batch_(storage.single ? 1 : batch),
        lines_(storage.transposed ? columns : rows),
        length_(storage.transposed ? rows : columns),
        ld_(length_ + storage.padding),
        stride_(lines_ * ld_ + storage.padding) {
    // The buffer ends with the last element, so that the guard region comes right after it.
    const bool empty = rows * columns * batch_ == 0;
    const std::size_t span = empty ? 0 : batch_ * stride_ - 2 * storage.padding;
    values.assign(storage.offset + span, filler);
  }

  T& at(std::size_t matrix, std::size_t i, std::size_t j) {
    const std::size_t inside = storage_.transposed ? j * ld_ + i : i * ld_ + j;
    return values[storage_.offset + (storage_.single ? 0 : matrix * stride_) + inside];
  }

  /// Sets the matrices' elements to the next ones of `source`.
  void assign(const std::function<T()>& source) {
    for (std::size_t matrix = 0; matrix < batch_; ++matrix) {
      for (std::size_t line = 0; line < lines_ && length_ > 0; ++line) {
        T* const first = &values[storage_.offset + matrix * stride_ + line * ld_];
        for (std::size_t i = 0; i < length_; ++i) first[i] = source();
      }
    }
  }

  /// The library's view of a buffer that holds `values`.
  Matrix<T> view(const Buffer<T>& buffer) const {
    const auto start = buffer.slice(storage_.offset, buffer.size() - storage_.offset);
    const auto stored = Matrix(start, lines_, length_).ld(ld_).batched(batch_, stride_);
    return storage_.transposed ? stored.transposed() : stored;
  }

  std::vector<T> values;

 private:
  Storage storage_;
  std::size_t batch_, lines_, length_, ld_, stride_;
};

/// Gigabytes of zeros. On `cpu` they are pages that take no memory until they are written.
class VastZeros {
 public:
  /// Gives nothing, and counts a skip, where they would crowd the machine's memory.
  static std::optional<VastZeros> make(const Rig& rig, std::size_t bytes) {
    const DeviceInfo& info = rig.device.info();
    if (!rig.has(sized(1, 0) == 1, "full sizes")) return std::nullopt;
    VastZeros zeros;
    if (info.backend == "cpu") {
      void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (!rig.has(pages != MAP_FAILED, "gigabytes of address space")) return std::nullopt;
      zeros.pages_.reset(pages, [bytes, queue = rig.queue](void* start) {
        queue.record().wait();
        munmap(start, bytes);
      });
      zeros.bytes_ = Buffer<unsigned char>::borrow(rig.device, pages, bytes);
      return zeros;
    }
    const std::size_t room =
        std::min(rig.device.limits().max_allocation_bytes, info.memory_bytes / 2);
    if (!rig.has(info.kind == DeviceKind::gpu && bytes <= room, "gigabytes of its own memory")) {
      return std::nullopt;
    }
    zeros.bytes_ = Buffer<unsigned char>(rig.device, bytes);
    rig.queue.fill(zeros.bytes_, 0);
    return zeros;
  }

  template <typename T>
  Buffer<T> as() const {
    return bytes_.as<T>();
  }

 private:
  std::shared_ptr<void> pages_;
  Buffer<unsigned char> bytes_;
};

/// Whether the device takes a kernel's block and shared memory. If not, this counts a skip.
inline bool can_run(const Rig& rig, const Kernel& kernel, Dim3 block) {
  try {
    kernel.prepare(block);
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::limit_exceeded) throw;
    return rig.has(false, "room for a block that is tuned for another device");
  }
}

/// A device never runs another class's rows. `cpu` tries them all, so that every machine tests
/// them.
inline bool tries_rows_of(const Rig& rig, kernels::DeviceClass row) {
  return rig.device.info().backend == "cpu" || row == kernels::class_of(rig.device);
}

}  // namespace crosswarp::conformance
