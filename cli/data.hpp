// The readers and writers of users' files, which the command shares with the library.
#pragma once

#include "core/data/files.hpp"
#include "core/data/npy.hpp"

namespace crosswarp::cli {

using data::check_replaceable;
using data::decode_npy;
using data::Dtype;
using data::dtype_of;
using data::HostArray;
using data::is_npy;
using data::npy_header;
using data::read_file;
using data::replace_file;

}  // namespace crosswarp::cli
