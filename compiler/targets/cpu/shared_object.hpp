// Links native code, so that the system's loader can load it.
#pragma once

#include <string>
#include <string_view>

namespace crosswarp::compiler::cpu {

/// The shared object made of one ELF object. No file is written.
std::string link_shared_object(std::string_view object);

}  // namespace crosswarp::compiler::cpu
