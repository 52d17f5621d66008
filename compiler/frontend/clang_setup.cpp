// Turns a request into Clang's command line and a virtual file system.
#include "compiler/frontend/clang_setup.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/failure.hpp"
#include "compiler/passes/link_math.hpp"
#include "compiler/passes/machine_code.hpp"
#include "compiler/targets/ptx/architecture.hpp"
#include "embedded/device_headers.hpp"
#include "embedded/math_libraries.hpp"

namespace crosswarp::compiler {
namespace {

constexpr const char* common_options[] = {
    "-nostdsysteminc",
    "-nobuiltininc",
    "-fno-builtin",
    "-fgnuc-version=4.2.1",
    // Clang's IR for an optimising build, before any pass has run.
    "-O2",
    "-fmerge-all-constants",
    // Fusing within an expression, and nowhere else, lets all targets round alike.
    "-ffp-contract=on",
    // Real kernels pun types, spin, forget a return, and shuffle values that only some lanes set.
    "-relaxed-aliasing",
    "-fno-finite-loops",
    "-fno-strict-return",
    "-no-enable-noundef-analysis",
    // Their clean-up blocks would send every break and continue through one divergent switch.
    "-disable-lifetime-markers",
    "-debug-info-kind=line-directives-only",
    "-fdebug-compilation-dir=/",
    "-fspell-checking-limit=4",
    "-Wno-pragma-once-outside-header",
    "-D__CROSSWARP__=1",
};

constexpr const char* cuda_options[] = {
    "-xcuda",
    "-std=gnu++20",
    "-fcuda-is-device",
    "-fcuda-allow-variadic-functions",
    "-fdeclspec",
    "-fno-threadsafe-statics",
    "-fcxx-exceptions",
    // What nvcc accepts.
    "-Wno-register",
    "-Wno-c++11-narrowing",
    "-Wno-reserved-user-defined-literal",
    "-Wno-dynamic-exception-spec",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-error=return-type",
    "-Wno-error=return-mismatch",
    "-Wno-deprecated",
    "-Wno-unknown-cuda-version",
    "-D__linux__=1",
    "-D__unix__=1",
    "-D__cw_launch=__cw_unsupported(\"dynamic parallelism\")",
    "-U__CUDA_ARCH__",
    "-includecrosswarp/cuda_prelude.h",
};

constexpr const char* opencl_options[] = {
    "-xcl",
    "-cl-std=CL1.2",
    "-fdeclare-opencl-builtins",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-D__OPENCL_VERSION__=120",
    "-includecrosswarp/opencl_prelude.h",
};

std::string opencl_extensions(const protocol::Target& target) {
  std::string option =
      "-cl-ext=-all,+cl_clang_storage_class_specifiers,+__cl_clang_variadic_functions,"
      "+cl_khr_byte_addressable_store,"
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

std::vector<std::string> command_line(const protocol::ParseRequest& request) {
  const protocol::Target& target = request.target;
  const PtxArchitecture ptx =
      ptx_architecture(understands_ptx(target) ? target : protocol::Target{});
  std::vector<std::string> line = {"-triple",     ptx_triple.str(),  "-target-cpu",
                                   ptx.processor, "-target-feature", ptx.feature};
  llvm::append_range(line, common_options);
  if (request.dialect == protocol::Dialect::cuda) {
    llvm::append_range(line, cuda_options);
    const unsigned sm = target.kind == protocol::TargetKind::ptx ? ptx.device_sm : 70;
    line.push_back("-D__CUDA_ARCH__=" + std::to_string(sm * 10));
  } else {
    llvm::append_range(line, opencl_options);
    line.push_back(opencl_extensions(target));
  }
  if (understands_ptx(target)) line.push_back("-D__CROSSWARP_PTX__=" + std::to_string(ptx.sm));
  if (target.kind == protocol::TargetKind::opencl &&
      target.flavour == protocol::OpenclFlavour::amd) {
    line.emplace_back("-D__CROSSWARP_AMD__=1");
  }
  // Emitted OpenCL C is meant to be read.
  if (target.kind != protocol::TargetKind::opencl) line.emplace_back("-discard-value-names");
  if (target.kind == protocol::TargetKind::ptx) line.emplace_back("-D__CROSSWARP_NVVM__=1");
  if (target.kind == protocol::TargetKind::opencl && !has_vendor_math(target)) {
    line.emplace_back("-D__CROSSWARP_LOOSE_MATH__=1");
  }
  if (!target.fp64) line.emplace_back("-D__CROSSWARP_NO_FP64__=1");
  if (takes_math_from_libclc(target)) line.emplace_back("-D__CROSSWARP_LIBCLC__=1");
  if (request.fast_math) line.emplace_back("-D__CROSSWARP_FAST_MATH__=1");

  for (const auto& [name, value] : request.defines)
    line.insert(line.end(), {"-D", name + "=" + value});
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

void set_up_clang(clang::CompilerInstance& clang, const protocol::ParseRequest& request,
                  const FileTexts& files) {
  const std::vector<std::string> line = command_line(request);
  std::vector<const char*> words;
  for (const std::string& word : line) words.push_back(word.c_str());
  if (!clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), words,
                                                 clang.getDiagnostics())) {
    internal_error("Clang refused its options");
  }
  clang::ProcessWarningOptions(clang.getDiagnostics(), clang.getDiagnosticOpts());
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
