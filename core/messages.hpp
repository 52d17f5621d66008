// Reading the message buffer, through which kernels print and fail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "core/backend.hpp"

namespace crosswarp::core {

struct Messages {
  std::string output;
  std::string failure;  ///< The first failure, and how many followed. Empty if there was none.
  std::size_t dropped = 0;
};

/// Decodes the records that follow `header`. A record that a wild kernel damaged ends the list.
Messages decode_messages(const protocol::MessageHeader& header,
                         std::span<const std::uint32_t> words);

/// Room for a million short lines, where the device can spare that.
std::size_t message_buffer_bytes(const backend::Device& device);

/// Queues what makes the message buffer at `buffer` an empty one.
void clear_messages(backend::Queue& queue, backend::Place buffer, std::size_t bytes);

/// Waits for the queue, and takes what the buffer holds.
Messages collect_messages(backend::Queue& queue, backend::Place buffer, std::size_t bytes);

}  // namespace crosswarp::core
