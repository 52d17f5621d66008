// Is found only through INCLUDE_DIRS, and compiles only with DEFINES.
#pragma once

constexpr int scale = SCALE;
