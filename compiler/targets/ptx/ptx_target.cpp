// The PTX target: a portable kernel through LLVM's NVPTX back end.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Regex.h>

#include "compiler/failure.hpp"
#include "compiler/passes/annotations.hpp"
#include "compiler/passes/globals.hpp"
#include "compiler/passes/link_math.hpp"
#include "compiler/passes/machine_code.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/targets/ptx/architecture.hpp"
#include "compiler/targets/ptx/constant_bank.hpp"
#include "compiler/targets/ptx/expand_wide_integers.hpp"
#include "compiler/targets/ptx/lower_to_nvvm.hpp"
#include "compiler/targets/ptx/pad_triples.hpp"
#include "compiler/targets/targets.hpp"
#include "embedded/math_libraries.hpp"

namespace crosswarp::compiler {
namespace {

constexpr std::uint64_t most_static_shared_bytes = 48 * 1024;
constexpr std::uint64_t most_parameter_bytes_in_ptx_80 = 4096;

/// libdevice has C's names. What it lacks, or names otherwise, comes from libclc.
std::string name_in_libdevice(const llvm::Function& declaration) {
  llvm::StringRef name = declaration.getName();
  if (!name.consume_front(math_prefix)) return "";
  const auto [stem, type] = name.rsplit('_');
  return ("__nv_" + stem + (type == "f32" ? "f" : "")).str();
}

/// NVIDIA's own functions use the GPU's approximations where libclc reads tables.
void link_libdevice(llvm::Module& module) {
  const auto found = embedded::math_libraries().find("libdevice.10.bc");
  if (found != embedded::math_libraries().end())
    link_library(module, found->second, name_in_libdevice);
}

/// An invariant load becomes ld.global.nc. The back end's own search gives up on long chains.
void mark_read_only_loads(llvm::Function& kernel) {
  const auto is_read_only = [](const llvm::Value* object) {
    const auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
    return parameter && parameter->hasNoAliasAttr() && parameter->onlyReadsMemory();
  };
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!load || load->getPointerAddressSpace() != global_space) continue;
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, /*MaxLookup=*/0);
    if (!llvm::all_of(objects, is_read_only)) continue;
    load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                      llvm::MDNode::get(kernel.getContext(), {}));
  }
}

/// LLVM has these only as options of its command line.
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> optimiser_settings[] = {
    // This pass takes vector loads apart, and the back end cannot always join them again.
    {"disable-vector-combine", "true"},
    // Like nvcc, fit four trips of an everyday loop, so that their latencies overlap.
    {"unroll-partial-threshold", "160"},
};

void optimise(llvm::Module& module, llvm::TargetMachine& machine) {
  const llvm::StringMap<llvm::cl::Option*>& options = llvm::cl::getRegisteredOptions();
  for (const auto& [name, value] : optimiser_settings)
    options.at(name)->addOccurrence(0, name, value);
  run_passes(module, "default<O3>", &machine);
  for (const auto& [name, value] : optimiser_settings) options.at(name)->reset();
}

void annotate(llvm::Function& kernel, llvm::StringRef key, std::uint32_t value) {
  llvm::LLVMContext& context = kernel.getContext();
  llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value);
  kernel.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(llvm::MDNode::get(
          context, {llvm::ValueAsMetadata::get(&kernel), llvm::MDString::get(context, key),
                    llvm::ValueAsMetadata::get(number)}));
}

void annotate_kernel(const PortableKernel& kernel, const protocol::BuildRequest& request) {
  annotate(kernel.function, "kernel", 1);
  // Knowing the block keeps ptxas from taking more registers than that many threads can have.
  const auto& block = request.block;
  const std::uint32_t threads = kernel.max_threads ? kernel.max_threads
                                : block            ? (*block)[0] * (*block)[1] * (*block)[2]
                                                   : 0;
  if (threads) annotate(kernel.function, "maxntidx", threads);
  if (kernel.min_blocks) annotate(kernel.function, "minctasm", kernel.min_blocks);
}

/// Gives the size of the static shared arrays. If PTX cannot declare so much, they move to the
/// start of dynamic shared memory.
std::uint64_t place_shared_arrays(llvm::Module& module) {
  std::vector<std::pair<llvm::GlobalVariable*, std::uint64_t>> offsets;
  std::uint64_t size = 0;
  llvm::Align alignment(16);
  for (llvm::GlobalVariable& array : module.globals()) {
    if (array.getAddressSpace() != shared_space) continue;
    alignment = std::max(alignment, array.getAlign().valueOrOne());
    if (array.isDeclaration()) continue;
    size = llvm::alignTo(size, array.getAlign().valueOrOne());
    offsets.emplace_back(&array, size);
    size += module.getDataLayout().getTypeAllocSize(array.getValueType());
  }
  if (size <= most_static_shared_bytes) return size;

  size = llvm::alignTo(size, alignment);
  llvm::GlobalVariable* original = &dynamic_shared_memory(module);
  original->setName("");
  offsets.emplace_back(original, size);
  llvm::GlobalVariable& dynamic = dynamic_shared_memory(module);
  dynamic.setAlignment(alignment);
  for (const auto& [array, offset] : offsets) {
    array->replaceAllUsesWith(llvm::ConstantExpr::getGetElementPtr(
        llvm::Type::getInt8Ty(module.getContext()), &dynamic,
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), offset)));
    array->eraseFromParent();
  }
  return size;
}

std::uint64_t parameter_bytes(const llvm::Function& kernel) {
  std::uint64_t bytes = 0;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Type* type =
        parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    bytes += kernel.getDataLayout().getTypeAllocSize(type);
  }
  return bytes;
}

/// Hopper's own instructions need sm_90a, whose code no later GPU runs, and long parameters a PTX
/// that not every driver reads.
protocol::Target target_for(const llvm::Function& kernel, const protocol::BuildRequest& request) {
  const auto is_hoppers = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const auto* code = call ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
    const llvm::StringRef text = code ? llvm::StringRef(code->getAsmString()) : "";
    return text.contains("wgmma.") || text.contains("setmaxnreg.");
  };
  protocol::Target target = request.target;
  if (target.architecture == "sm_90" && llvm::any_of(llvm::instructions(kernel), is_hoppers)) {
    target.architecture = "sm_90a";
  }
  if (target.ptx_version == 0 && parameter_bytes(kernel) > most_parameter_bytes_in_ptx_80) {
    target.ptx_version = 81;
  }
  return target;
}

/// C++ allows any letter in a name, and PTX only those of ASCII.
std::string in_ascii(llvm::StringRef name) {
  std::string spelt;
  for (const char& letter : name)
    spelt += llvm::isASCII(letter) ? std::string(1, letter)
                                   : "$" + llvm::toHex(llvm::StringRef(&letter, 1));
  return spelt;
}

/// ptxas 13 takes neg.s16 and abs.s16 of -32768 for +32768 when it widens the result.
std::string respell_negations(llvm::StringRef ptx) {
  const llvm::Regex negation("^\tneg\\.s16 \t(%rs[0-9]+), (%rs[0-9]+);");
  const llvm::Regex magnitude("^\tabs\\.s16 \t(%rs[0-9]+), (%rs[0-9]+);");
  std::string mended;
  while (!ptx.empty()) {
    const auto [line, rest] = ptx.split('\n');
    if (line.starts_with("\tneg.s16")) {
      mended += negation.sub("\tmul.lo.s16 \t\\1, \\2, -1;", line);
    } else if (line.starts_with("\tabs.s16")) {
      mended += magnitude.sub(
          "\t{ .reg .s32 wide; cvt.s32.s16 wide, \\2; abs.s32 wide, wide; cvt.u16.u32 \\1, wide; }",
          line);
    } else {
      mended += line;
    }
    mended += '\n';
    ptx = rest;
  }
  return mended;
}

}  // namespace

protocol::KernelCode build_for_ptx(const PortableKernel& kernel,
                                   const protocol::BuildRequest& request) {
  llvm::Module& module = *kernel.function.getParent();
  const PtxArchitecture architecture = ptx_architecture(target_for(kernel.function, request));
  const auto machine =
      make_target_machine(ptx_triple, architecture.processor, architecture.feature);

  kernel.function.setName(in_ascii(kernel.function.getName()));
  protocol::KernelCode code{.entry = kernel.function.getName().str(),
                            .uses_variables = kernel.uses_variables,
                            .uses_messages = kernel.uses_messages};
  code.uses_dynamic_shared = llvm::any_of(
      module.globals(), [](const llvm::GlobalVariable& global) { return global.isDeclaration(); });
  code.static_shared_bytes = place_shared_arrays(module);

  lower_to_nvvm(kernel.function, request.fast_math);
  expand_wide_integers(kernel.function);
  link_libdevice(module);
  link_math(module);
  // Constant memory serves one address at a time, and tables are mostly indexed by lane.
  merge_constant_space(kernel.function);
  annotate_kernel(kernel, request);
  if (!request.debug) llvm::StripDebugInfo(module);
  verify(module, "lowering to NVVM");

  // A thread has no vector unit, and arithmetic on packed pairs of shorts can come out wrong.
  if (is_opencl_c(module)) run_passes(module, "function(scalarizer)");
  optimise(module, *machine);
  mark_read_only_loads(kernel.function);
  pad_triples(module);
  // Lets the PTX of several kernels be joined into one module.
  for (llvm::GlobalVariable& global : module.globals()) {
    if (!global.isDeclaration()) global.setName(code.entry + "_data");
  }
  if (kernel.uses_variables)
    use_constant_bank(*std::prev(kernel.function.arg_end(), 1 + kernel.uses_messages));
  code.code = respell_negations(emit_code(module, *machine, llvm::CodeGenFileType::AssemblyFile));
  return code;
}

}  // namespace crosswarp::compiler
