// The bytes of a bundle, which docs/bundles.md describes. Every later release must read them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/bundle/contents.hpp"

namespace crosswarp::core::bundle {

/// Goes up when the bytes are laid out in another way.
inline constexpr std::uint32_t format_version = 1;
/// Goes up when compiled code is called in another way: see protocol::KernelCode and what follows
/// it. The library must then go on calling older code in the older way.
inline constexpr std::uint32_t abi_version = 1;

/// Of a bundle, and of each part once it is unpacked.
inline constexpr std::size_t most_bundle_bytes = std::size_t{1} << 30;

std::string encode(const Contents& contents);
Part pack(PartKind kind, const Module& module, const protocol::Target& target);
Part pack_source(const std::string& name, const protocol::ParseRequest& request);

/// These take any bytes, and name `title` in their errors: file_error if the bytes are damaged, and
/// unsupported if a later release wrote them.
Contents decode(std::string_view bytes, std::string_view title);
Module unpack_module(const Part& part, std::string_view title);
protocol::ParseRequest unpack_source(const Part& part, std::string_view title);

}  // namespace crosswarp::core::bundle
