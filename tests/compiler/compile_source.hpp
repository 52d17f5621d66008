// The stages of the compiler for short sources. A failure throws, with its log in the message.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/compiler_protocol.hpp"

namespace crosswarp::tests {

using Block = std::optional<std::array<std::uint32_t, 3>>;

protocol::ParsedProgram parsed(const protocol::ParseRequest& request);

/// The request that builds the program's first kernel, or its `instance`.
protocol::BuildRequest build_request(const protocol::ParseRequest& request, Block block = {});

protocol::KernelCode built(const protocol::BuildRequest& request);

/// The text of that kernel's module in portable form, without source lines.
std::string portable_text(const protocol::ParseRequest& request, Block block = {});

/// Why parsing fails, or else making that kernel portable. Throws if neither does.
protocol::Failure failure_of(const protocol::ParseRequest& request);

std::size_t count_of(std::string_view text, std::string_view part);

}  // namespace crosswarp::tests
