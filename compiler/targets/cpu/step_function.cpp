// Binds a kernel to the CPU's calling convention.
#include "compiler/targets/cpu/step_function.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include <cstddef>

#include "compiler/passes/primitives.hpp"
#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;
using Builder = llvm::IRBuilder<>;
using Axes = std::array<Value*, 3>;

Value* offset_pointer(Builder& builder, Value* base, std::uint64_t offset) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
}

Value* load_invariant(Builder& builder, llvm::Type* type, Value* base, std::uint64_t offset) {
  llvm::LoadInst* load = builder.CreateLoad(type, offset_pointer(builder, base, offset));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                    llvm::MDNode::get(load->getContext(), {}));
  return load;
}

void bind_arguments(Builder& builder, llvm::Function& kernel, const StepFunction& step) {
  const llvm::DataLayout& layout = kernel.getDataLayout();
  Layout arguments;
  for (llvm::Argument& argument : kernel.args()) {
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const std::uint64_t offset = arguments.reserve(layout.getTypeAllocSize(type),
                                                   llvm::Align(protocol::cpu_argument_alignment));
    argument.replaceAllUsesWith(
        argument.hasByValAttr()
            ? builder.CreateAddrSpaceCast(offset_pointer(builder, step[step_arguments], offset),
                                          argument.getType())
            : load_invariant(builder, type, step[step_arguments], offset));
  }
  // The loads can then be moved out of the loop over warps.
  step.function->addDereferenceableParamAttr(step_arguments,
                                             std::max<std::uint64_t>(arguments.size, 1));
}

void bind_shared_memory(Builder& builder, StepFunction& step) {
  llvm::Module& module = *step.function->getParent();
  for (llvm::GlobalVariable& array : llvm::make_early_inc_range(module.globals())) {
    if (array.getAddressSpace() != shared_space) continue;
    llvm::convertUsersOfConstantsToInstructions({&array});
    array.removeDeadConstantUsers();
    if (!array.use_empty()) {
      Value* address = step[step_dynamic_shared];
      if (array.isDeclaration()) {
        step.uses_dynamic_shared = true;
      } else {
        const std::uint64_t bytes = module.getDataLayout().getTypeAllocSize(array.getValueType());
        const llvm::Align alignment = std::max(cache_line, array.getAlign().valueOrOne());
        address = offset_pointer(builder, step[step_arena], step.arena.reserve(bytes, alignment));
        step.static_shared_bytes += bytes;
      }
      address = builder.CreateAddrSpaceCast(address, array.getType());
      for (llvm::Use& use : llvm::make_early_inc_range(array.uses())) use.set(address);
    }
    array.eraseFromParent();
  }
}

Axes load_axes(Builder& builder, const StepFunction& step, std::size_t offset) {
  Axes axes;
  for (Value*& axis : axes) {
    axis = load_invariant(builder, builder.getInt32Ty(), step[step_launch], offset);
    offset += sizeof(std::uint32_t);
  }
  return axes;
}

/// Divides the thread's number by `width`, in terms of warp and lane wherever rows and warps nest,
/// since the shape analysis can then tell how the lanes relate.
std::pair<Value*, Value*> split_number(Builder& builder, const StepFunction& step, Value* width) {
  Value* warp = step[step_warp];
  const auto number_in = [&](Value* row_of_warps) {
    return builder.CreateNUWAdd(builder.CreateNUWMul(row_of_warps, builder.getInt32(warp_size)),
                                step[step_lane]);
  };
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(width);
  if (known && known->getZExtValue() == step.threads) return {builder.getInt32(0), number_in(warp)};
  if (known && known->getZExtValue() % warp_size == 0) {
    Value* warps = builder.getInt32(known->getZExtValue() / warp_size);
    return {builder.CreateUDiv(warp, warps), number_in(builder.CreateURem(warp, warps))};
  }
  Value* number = number_in(warp);
  return {builder.CreateUDiv(number, width), builder.CreateURem(number, width)};
}

/// The scheduler adds up the votes when it lets the block past a barrier.
Value* lower_counting_barrier(llvm::CallInst& barrier, StepFunction& step) {
  step.counts_votes = true;
  Builder builder(&barrier);
  const auto field = [&](std::size_t offset) {
    return builder.CreateAddrSpaceCast(offset_pointer(builder, step[step_arena], offset),
                                       builder.getPtrTy(shared_space));
  };
  Value* vote =
      builder.CreateZExt(builder.CreateIsNotNull(barrier.getArgOperand(0)), barrier.getType());
  builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, field(offsetof(Votes, counting)), vote,
                          llvm::MaybeAlign(), llvm::AtomicOrdering::Monotonic);
  call_primitive(builder, Primitive::barrier);
  return builder.CreateLoad(barrier.getType(), field(offsetof(Votes, counted)));
}

void bind_primitives(Builder& builder, StepFunction& step,
                     const std::optional<std::array<std::uint32_t, 3>>& block) {
  const Axes grid_size = load_axes(builder, step, offsetof(protocol::CpuLaunch, grid));
  Axes block_size = load_axes(builder, step, offsetof(protocol::CpuLaunch, block));
  for (unsigned axis = 0; block && axis < 3; ++axis)
    block_size[axis] = builder.getInt32((*block)[axis]);
  const auto [row, x] = split_number(builder, step, block_size[0]);
  const bool flat = block && (*block)[2] == 1;
  const Axes thread_index{x, flat ? row : builder.CreateURem(row, block_size[1]),
                          flat ? builder.getInt32(0) : builder.CreateUDiv(row, block_size[1])};

  for (llvm::Instruction& call : llvm::make_early_inc_range(llvm::instructions(*step.function))) {
    const std::optional<Primitive> primitive = primitive_of(call);
    if (!primitive) continue;
    Value* value = nullptr;
    switch (*primitive) {
      case Primitive::thread_index: value = thread_index.at(axis_of(call)); break;
      case Primitive::block_index:
        value = step.function->getArg(step_block_x + axis_of(call));
        break;
      case Primitive::block_size: value = block_size.at(axis_of(call)); break;
      case Primitive::grid_size: value = grid_size.at(axis_of(call)); break;
      case Primitive::lane_index: value = step[step_lane]; break;
      case Primitive::barrier_count:
        value = lower_counting_barrier(llvm::cast<llvm::CallInst>(call), step);
        break;
      case Primitive::clock:
        value = Builder(&call).CreateIntrinsic(llvm::Intrinsic::readcyclecounter, {}, {});
        break;
      default: continue;
    }
    call.replaceAllUsesWith(value);
    call.eraseFromParent();
  }
}

}  // namespace

StepFunction make_step_function(llvm::Function& kernel,
                                const std::optional<std::array<std::uint32_t, 3>>& block) {
  Builder builder(kernel.getContext());
  llvm::SmallVector<llvm::Type*> parameters(step_block_x, builder.getPtrTy());
  parameters.resize(step_parameter_count, builder.getInt32Ty());
  StepFunction step{llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), parameters, false),
      llvm::Function::ExternalLinkage, "cw_step_thread", kernel.getParent())};
  if (block) step.threads = (*block)[0] * (*block)[1] * (*block)[2];
  step.has_rows = block && step.threads != (*block)[0];
  step.arena.size = arena_margin;
  step.function->setConvergent();
  step.function->setDoesNotThrow();
  step.function->addParamAttr(
      step_arguments, llvm::Attribute::getWithAlignment(kernel.getContext(), llvm::Align(8)));
  step.function->setSubprogram(kernel.getSubprogram());
  step.function->splice(step.function->end(), &kernel);

  // A place of its own, since the kernel's first instructions may get erased or be added to.
  builder.SetInsertPointPastAllocas(step.function);
  builder.SetInsertPoint(builder.CreateUnreachable());
  bind_arguments(builder, kernel, step);
  bind_shared_memory(builder, step);
  step.shared_end = step.arena.size;
  bind_primitives(builder, step, block);
  builder.GetInsertPoint()->eraseFromParent();
  kernel.eraseFromParent();
  return step;
}

}  // namespace crosswarp::compiler::cpu
