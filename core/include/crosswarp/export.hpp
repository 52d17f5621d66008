// The mark of what the shared library exports.
#pragma once

#define CROSSWARP_API __attribute__((visibility("default")))

namespace crosswarp {

/// Every public name is in this namespace. Structs and enumerations grow only at the end, which
/// keeps source working; a release that changes a layout changes this name and the soname too.
/// Nothing in `detail` is public.
inline namespace v0 {}

/// What lies behind the handles. None of it is public.
namespace core {
struct Access;
class Allocation;
class ArrayState;
class BundleState;
class DeviceState;
struct EventState;
struct ExpressionNode;
struct GraphState;
class KernelState;
struct PipelineState;
class ProgramState;
class QueueState;
struct TextureState;
}  // namespace core

}  // namespace crosswarp
