// Keeps PoCL working where the home is read-only.
#pragma once

namespace crosswarp::backend::opencl {

/// PoCL builds every kernel in its cache, and offers no device if it cannot make that folder. Where
/// it could not, this sets POCL_CACHE_DIR to a temporary folder that is the user's alone. Call it
/// once, before the drivers start.
void give_pocl_a_folder();

}  // namespace crosswarp::backend::opencl
