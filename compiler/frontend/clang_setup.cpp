// Turns a request into Clang's command line and a virtual file system.
#include "compiler/frontend/clang_setup.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/failure.hpp"
#include "compiler/passes/link_math.hpp"
#include "compiler/passes/machine_code.hpp"
#include "compiler/targets/ptx/architecture.hpp"
#include "embedded/clang_inputs.hpp"
#include "embedded/device_headers.hpp"
#include "embedded/math_libraries.hpp"

namespace crosswarp::compiler {
namespace {

/// Stands in for the prelude, once that has to yield a name.
const std::string yielding_prelude = builtin_folder.str() + "yielding_prelude.h";

void append_options(std::vector<std::string>& line, std::string_view file) {
  for (const llvm::StringRef option : llvm::split(embedded::clang_inputs().at(file), '\n')) {
    if (option.starts_with("-")) line.emplace_back(option);
  }
}

/// Parsing the prelude takes longer than all else for a small kernel, so the build has done it for
/// some sets of our own macros. Such a file is named after them: "LIBCLC-SHORT_PRELUDE.pch".
void include_cuda_prelude(std::vector<std::string>& line, const FileTexts& files) {
  if (files.contains(yielding_prelude)) return line.push_back("-include" + yielding_prelude);
  std::string name;
  for (llvm::StringRef word : line) {
    word.consume_front("-D");
    if (word.consume_front("__CROSSWARP_") && !word.starts_with("_")) {
      name += (name.empty() ? "" : "-") + word.split("__=").first.str();
    } else if (word.starts_with("NDEBUG=")) {
      name += "-NDEBUG";
    }
  }
  name += ".pch";
  if (!embedded::clang_inputs().contains(name)) {
    line.emplace_back("-includecrosswarp/cuda_prelude.h");
    return;
  }
  line.insert(line.end(), {"-include-pch", builtin_folder.str() + name, "-isysroot",
                           builtin_folder.drop_back().str()});
}

std::string opencl_extensions(const protocol::Target& target) {
  std::string option =
      "-cl-ext=-all,+cl_clang_storage_class_specifiers,+__cl_clang_variadic_functions,"
      "+cl_khr_3d_image_writes,+cl_khr_byte_addressable_store,"
      "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
      "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics";
  if (target.fp64) option += ",+cl_khr_fp64,+__opencl_c_fp64";
  if (target.int64_atomics) option += ",+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics";
  return option;
}

bool takes_math_from_libclc(const protocol::Target& target) {
  return target.kind == protocol::TargetKind::cpu ||
         (target.kind == protocol::TargetKind::ptx &&
          !embedded::math_libraries().contains("libdevice.10.bc"));
}

std::vector<std::string> command_line(const protocol::ParseRequest& request,
                                      const FileTexts& files) {
  const protocol::Target& target = request.target;
  const PtxArchitecture ptx =
      ptx_architecture(understands_ptx(target) ? target : protocol::Target{});
  std::vector<std::string> line = {"-triple",     ptx_triple.str(),  "-target-cpu",
                                   ptx.processor, "-target-feature", ptx.feature};
  append_options(line, "common.options");
  if (request.dialect == protocol::Dialect::cuda) {
    append_options(line, "cuda.options");
    const unsigned sm = target.kind == protocol::TargetKind::ptx ? ptx.device_sm : 70;
    line.push_back("-D__CUDA_ARCH__=" + std::to_string(sm * 10));
  } else {
    append_options(line, "opencl.options");
    line.emplace_back("-includecrosswarp/opencl_prelude.h");
    line.push_back(opencl_extensions(target));
  }
  if (understands_ptx(target)) line.push_back("-D__CROSSWARP_PTX__=" + std::to_string(ptx.sm));
  if (target.kind == protocol::TargetKind::opencl &&
      target.flavour == protocol::OpenclFlavour::amd) {
    line.emplace_back("-D__CROSSWARP_AMD__=1");
  }
  // Emitted OpenCL C is meant to be read, and the checker names variables.
  if (target.kind != protocol::TargetKind::opencl && !target.checks)
    line.emplace_back("-discard-value-names");
  if (target.kind == protocol::TargetKind::ptx) line.emplace_back("-D__CROSSWARP_NVVM__=1");
  if (target.kind == protocol::TargetKind::opencl && !has_vendor_math(target)) {
    line.emplace_back("-D__CROSSWARP_LOOSE_MATH__=1");
  }
  if (!target.fp64) line.emplace_back("-D__CROSSWARP_NO_FP64__=1");
  if (takes_math_from_libclc(target)) line.emplace_back("-D__CROSSWARP_LIBCLC__=1");
  if (target.kind == protocol::TargetKind::cpu) line.emplace_back("-D__CROSSWARP_CPU__=1");
  if (request.debug && target.kind == protocol::TargetKind::cpu)
    line.insert(line.end(), {"-debug-info-kind=standalone", "-dwarf-version=4"});
  if (request.fast_math) line.emplace_back("-D__CROSSWARP_FAST_MATH__=1");

  for (const auto& [name, value] : request.defines) {
    // Clang would cut it short, and a driver would take the rest for code.
    if (llvm::StringRef(name + "=" + value).rtrim().find_first_of("\r\n") != std::string::npos) {
      throw CompileFailure(
          {protocol::FailureKind::source,
           "the define " + name.substr(0, name.find_first_of("\r\n")) + " has more than one line"});
    }
    line.insert(line.end(), {"-D", name + "=" + value});
  }
  if (request.dialect == protocol::Dialect::cuda) include_cuda_prelude(line, files);
  if (!request.headers.empty()) line.insert(line.end(), {"-I", std::string(memory_folder)});
  for (const std::string& folder : request.include_dirs) line.insert(line.end(), {"-I", folder});
  line.insert(line.end(), {"-isystem", builtin_folder.drop_back().str()});
  return line;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> file_system(const protocol::ParseRequest& request) {
  auto layers =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  layers->pushOverlay(memory);

  for (const auto& [name, text] : embedded::device_headers()) {
    memory->addFile(builtin_folder + name, 0, llvm::MemoryBuffer::getMemBuffer(text));
  }
  for (const auto& [name, bytes] : embedded::clang_inputs()) {
    memory->addFile(builtin_folder + name, 0, llvm::MemoryBuffer::getMemBuffer(bytes));
  }
  const std::string source = main_path(request);
  for (const auto& [name, text] : request.headers) {
    const std::string path = std::string(memory_folder) + name;
    if (!memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text))) continue;
    // A quoted include looks beside the source first, where a file on disk must not win.
    llvm::SmallString<256> beside(name);
    llvm::sys::fs::make_absolute(llvm::sys::path::parent_path(source), beside);
    memory->addHardLink(beside, path);
  }
  return layers;
}

}  // namespace

std::string main_path(const protocol::ParseRequest& request) {
  if (!request.name.empty() && request.name != "-") return request.name;
  return request.dialect == protocol::Dialect::cuda ? "source.cu" : "source.cl";
}

bool yield_name(FileTexts& files, const std::string& name, bool is_type) {
  std::string& text =
      files.try_emplace(yielding_prelude, "#include <crosswarp/cuda_prelude.h>\n").first->second;
  const std::string hidden = "__cw_own_" + name;
  const std::string hiding = "#define " + name + " " + hidden + "\n";
  if (text.find(hiding) != std::string::npos) return false;
  text = hiding + text + "#undef " + name + "\n";
  if (is_type) text += "namespace std { using " + name + " = ::" + hidden + "; }\n";
  return true;
}

void set_up_clang(clang::CompilerInstance& clang, const protocol::ParseRequest& request,
                  const FileTexts& files) {
  const std::vector<std::string> line = command_line(request, files);
  std::vector<const char*> words;
  for (const std::string& word : line) words.push_back(word.c_str());
  if (!clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), words,
                                                 clang.getDiagnostics())) {
    internal_error("Clang refused its options");
  }
  clang::ProcessWarningOptions(clang.getDiagnostics(), clang.getDiagnosticOpts());
  // Clang makes the right code for a case that skips a variable's initialiser, which nvcc allows.
  // Only a Clang without assertions lets an error be turned off.
  if constexpr (LLVM_ENABLE_ABI_BREAKING_CHECKS == 0) {
    clang.getDiagnostics().setSeverity(clang::diag::err_switch_into_protected_scope,
                                       clang::diag::Severity::Ignored, {});
  }
  clang.setVerboseOutputStream(llvm::nulls());

  clang::FrontendOptions& frontend = clang.getFrontendOpts();
  frontend.Inputs.front() = {main_path(request), frontend.Inputs.front().getKind()};
  frontend.SkipFunctionBodies = request.dialect == protocol::Dialect::cuda;
  clang.createFileManager(file_system(request));
  for (const auto& [path, text] : files) {
    clang.getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBuffer(text, path).release());
  }
}

}  // namespace crosswarp::compiler
