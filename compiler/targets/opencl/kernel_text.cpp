// Writes a whole program of OpenCL C around the body of a kernel.
#include "compiler/targets/opencl/kernel_text.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/DJB.h>

#include "compiler/targets/opencl/c_types.hpp"
#include "compiler/targets/opencl/expressions.hpp"
#include "compiler/targets/opencl/flavour.hpp"
#include "compiler/targets/opencl/statements.hpp"
#include "compiler/targets/opencl/support_code.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using Texts = std::vector<std::string>;

/// The sizes of cw_request and of the scheduler's totals, in support/steps.cl.
constexpr std::uint64_t request_bytes = 12;
constexpr std::uint64_t totals_bytes = 8;

struct Extension {
  const char* sign;  ///< What the text contains if it needs the extension.
  const char* name;
};
constexpr Extension extensions[] = {
    {"double", "cl_khr_fp64"},
    {"atom_", "cl_khr_int64_base_atomics"},
    {"atom_", "cl_khr_int64_extended_atomics"},
};

std::string shape_of(const KernelPlan& plan) {
  if (!plan.block) return "CW_BLOCK_X x CW_BLOCK_Y x CW_BLOCK_Z";
  const auto& [x, y, z] = *plan.block;
  return std::to_string(x) + " x " + std::to_string(y) + " x " + std::to_string(z);
}

/// Drivers name files after a kernel, so the name is short. A hash sets it apart from overloads,
/// from OpenCL's builtins, and from the same kernel for another block.
std::string entry_name(llvm::StringRef signature, const KernelPlan& plan) {
  constexpr std::size_t longest = 48;
  const llvm::StringRef head = signature.rsplit('(').first.split('<').first;
  const std::size_t start = head.find_last_of(" :") + 1;
  std::string name;
  llvm::copy_if(head.substr(start, longest), std::back_inserter(name),
                [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
  return name + "_" +
         llvm::utohexstr(llvm::djbHash(signature.str() + shape_of(plan)), /*LowerCase=*/true);
}

std::string indented(const Texts& statements, const char* ending = ";\n") {
  std::string text;
  for (const std::string& statement : statements) text += "  " + statement + ending;
  return text;
}

std::string parameter_list(const Texts& parameters) {
  return parameters.empty() ? "(void)" : "(\n    " + llvm::join(parameters, ",\n    ") + ")";
}

/// The member of a struct argument. PoCL's caller ignores an `aligned` attribute that its callee
/// heeds, so the alignment is that of the member's own type.
std::string aligned_words(std::uint64_t size, llvm::Align alignment) {
  constexpr std::array types{"uchar",  "ushort", "uint",   "ulong",
                             "ulong2", "ulong4", "ulong8", "ulong16"};
  const unsigned log = std::min<unsigned>(Log2(commonAlignment(alignment, size)), types.size() - 1);
  return types.at(log) + (" words[" + std::to_string(size >> log) + "]");
}

class KernelWriter {
 public:
  KernelWriter(llvm::Function& kernel, const KernelPlan& plan)
      : kernel_(kernel),
        plan_(plan),
        layout_(kernel.getDataLayout()),
        signature_(llvm::demangle(kernel.getName())),
        code_{.entry = entry_name(signature_, plan)},
        expressions_(kernel, code_.entry, plan.form == Form::stepped ? "state->" : "") {}

  protocol::KernelCode run() {
    for (const llvm::Argument& argument : kernel_.args()) add_argument(argument);
    for (llvm::GlobalVariable& data : kernel_.getParent()->globals()) add_data(data);
    const Body body = write_body(kernel_, expressions_);
    code_.arena_bytes = body.array_bytes * plan_.threads();
    const std::string functions = plan_.form == Form::stepped ? stepped(body) : direct(body);

    std::string text;
    for (const auto& [name, type] : expressions_.access_types()) text += guarded(name, type);
    text += SupportCode(plan_.flavour).needed_by(functions) + definitions_ + functions;
    code_.code = "// " + signature_ + "\n" + preamble(text) + text;
    return std::move(code_);
  }

 private:
  std::string preamble(llvm::StringRef text) const {
    std::string lines = "// Written by crosswarp-cc for blocks of " + shape_of(plan_) +
                        " threads.\n#pragma OPENCL FP_CONTRACT OFF\n";
    for (const auto& [sign, name] : extensions) {
      if (!text.contains(sign)) continue;
      lines += ("#ifdef " + llvm::Twine(name) + "\n#pragma OPENCL EXTENSION " + name +
                " : enable\n#endif\n")
                   .str();
    }
    if (text.contains("CW_INLINE"))
      lines += "#define CW_INLINE static inline __attribute__((always_inline))\n";
    return lines + "\n";
  }

  /// Notes a name that the kernel has for its body, and that a step function must be given.
  void add_input(const std::string& type, const std::string& name) {
    step_parameters_.push_back(type + " " + name);
    step_arguments_.push_back(name);
  }

  void add_argument(const llvm::Argument& argument) {
    const std::string name = expressions_.name(argument);
    if (llvm::Type* record = argument.getParamByValType()) {
      const std::uint64_t size = layout_.getTypeAllocSize(record);
      const llvm::Align alignment =
          argument.getParamAlign().value_or(layout_.getABITypeAlign(record));
      const std::string type = code_.entry + "_" + name;
      definitions_ +=
          "typedef struct {\n  " + aligned_words(size, alignment) + ";\n} " + type + ";\n\n";
      parameters_.push_back(type + " " + name + "_value");
      prologue_.push_back("private uchar* " + name + " = (private uchar*)&" + name + "_value");
      add_input("private uchar*", name);
    } else if (argument.getType()->isPointerTy()) {
      parameters_.push_back(
          (argument.onlyReadsMemory() ? "const global uchar* " : "global uchar* ") +
          std::string(argument.hasNoAliasAttr() ? "restrict " : "") + name + "_buffer, ulong " +
          name + "_offset");
      prologue_.push_back("global uchar* " + name + " = (global uchar*)" + name + "_buffer + " +
                          name + "_offset");
      add_input("global uchar*", name);
    } else {
      parameters_.push_back(c_type(*argument.getType()) + " " + name);
      add_input(c_type(*argument.getType()), name);
    }
  }

  std::string bytes_of(llvm::GlobalVariable& data, std::uint64_t size) const {
    constexpr unsigned bytes_per_line = 16;
    llvm::Type* byte = llvm::Type::getInt8Ty(data.getContext());
    std::string text;
    for (std::uint64_t offset = 0; offset < size; ++offset) {
      const auto* known = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConst(
          data.getInitializer(), byte, llvm::APInt(64, offset), layout_));
      text += (offset % bytes_per_line == 0 ? "\n  " : " ") +
              std::to_string(known ? known->getZExtValue() : 0) + ",";
    }
    return size == 0 ? "0" : text + "\n";
  }

  void add_dynamic_shared(const std::string& name, std::uint64_t alignment) {
    code_.uses_dynamic_shared = true;
    // A driver aligns a local argument for the type that it points to.
    const std::string type = alignment > 16 ? "ulong16" : "uint4";
    if (plan_.flavour == protocol::OpenclFlavour::nvidia) {
      parameters_.push_back("cw_dynamic_start(" + type + ") " + name + "_start");
      prologue_.push_back("cw_declare_dynamic(" + type + ", " + name + ")");
    } else {
      parameters_.push_back("local " + type + "* " + name + "_start");
      prologue_.push_back("local uchar* " + name + " = (local uchar*)" + name + "_start");
    }
  }

  void add_data(llvm::GlobalVariable& data) {
    data.removeDeadConstantUsers();
    if (data.use_empty()) return;
    const std::string name = expressions_.name(data);
    const std::uint64_t size = layout_.getTypeAllocSize(data.getValueType());
    const std::uint64_t alignment =
        data.getAlign().value_or(layout_.getPreferredAlign(&data)).value();
    if (data.getAddressSpace() != shared_space) {
      definitions_ +=
          "constant " + c_bytes(name, size, alignment) + " = {" + bytes_of(data, size) + "};\n\n";
      return;
    }
    add_input("local uchar*", name);
    if (data.isDeclaration()) {
      add_dynamic_shared(name, alignment);
    } else {
      const llvm::Attribute lane_bytes = data.getAttribute(lane_bytes_attribute);
      prologue_.push_back(lane_bytes.isValid()
                              ? "local uchar " + name + "[" + lane_bytes.getValueAsString().str() +
                                    " * cw_block_lanes + 4] __attribute__((aligned(8)))"
                              : "local " + c_bytes(name, size, alignment));
      if (!is_gpu(plan_.flavour)) prologue_.push_back("cw_let_escape(" + name + ")");
      code_.static_shared_bytes =
          llvm::alignTo(code_.static_shared_bytes, alignment) + llvm::alignTo(size, 4);
    }
  }

  std::string kernel_head(llvm::StringRef body) const {
    const bool needs_sub_groups = plan_.flavour == protocol::OpenclFlavour::sub_groups &&
                                  (body.contains("cw_shuffle") || body.contains("cw_ballot") ||
                                   body.contains("cw_warp_sync"));
    const std::string threads = plan_.block ? std::to_string(plan_.threads()) : "cw_block_threads";
    return "kernel __attribute__((reqd_work_group_size(" + threads + ", 1, 1)))" +
           (needs_sub_groups ? " cw_warp_sized_sub_groups" : "") + "\nvoid " + code_.entry +
           parameter_list(parameters_) + " {\n" + indented(prologue_);
  }

  std::string direct(const Body& body) const {
    // In the predicated form, threads that skipped an assignment still pass the variable on.
    return kernel_head(body.text) + indented(body.arrays) + indented(body.variables, " = 0;\n") +
           body.text + "}\n";
  }

  std::string stepped(const Body& body) {
    code_.static_shared_bytes += request_bytes * plan_.lanes() + totals_bytes;
    const std::string fields = indented(body.arrays) + indented(body.variables);
    const std::string lanes = plan_.block ? std::to_string(plan_.lanes()) : "cw_block_lanes";
    const std::string state = code_.entry + "_state";
    const std::string step = code_.entry + "_step";
    step_parameters_.insert(step_parameters_.begin(), {"cw_thread* thread", state + "* state"});
    step_arguments_.insert(step_arguments_.begin(), {"&thread", "&state"});
    // If it were static, or inlined, the driver would mix its branches with the barriers.
    return "typedef struct {\n" + (fields.empty() ? "  uchar nothing;\n" : fields) + "} " + state +
           ";\n\n__attribute__((noinline)) void " + step + parameter_list(step_parameters_) +
           " {\n" + body.text + "}\n\n" + kernel_head("") +
           indented({"local cw_request requests[" + lanes + "]", "local uint totals[2]",
                     state + " state", "cw_thread thread", "cw_start(&thread, totals)"}) +
           "  do {\n    if (thread.is_running) " + step + "(" + llvm::join(step_arguments_, ", ") +
           ");\n  } while (cw_schedule(&thread, requests, totals));\n}\n";
  }

  llvm::Function& kernel_;
  const KernelPlan& plan_;
  const llvm::DataLayout& layout_;
  std::string signature_;
  protocol::KernelCode code_;
  Expressions expressions_;
  std::string definitions_;
  Texts parameters_;
  Texts prologue_;
  Texts step_parameters_;
  Texts step_arguments_;
};

}  // namespace

protocol::KernelCode write_kernel(llvm::Function& kernel, const KernelPlan& plan) {
  return KernelWriter(kernel, plan).run();
}

}  // namespace crosswarp::compiler::opencl
