// For functions that a kernel calls and that its test also builds with the host's compiler, which
// then is the independent judge of what they mean.
#pragma once

#ifdef __CROSSWARP__
#define BOTH_SIDES __device__
#else
#define BOTH_SIDES
#endif
