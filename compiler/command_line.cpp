// Builds requests from arguments, and prints their replies.
#include "compiler/command_line.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "compiler/compile.hpp"
#include "compiler/failure.hpp"
#include "compiler/passes/portable_kernel.hpp"

namespace crosswarp::compiler {
namespace {

using protocol::OpenclFlavour;
using protocol::TargetKind;

constexpr llvm::StringLiteral usage = R"(usage: crosswarp-cc FILE [KERNEL] [OPTION]...
Prints a stage of one kernel, or of all that are not templates. With no arguments, answers one
request of the Crosswarp library on standard input.

  --emit STAGE       signatures, ir, portable (the default), ptx, cpu, cpu-threads, opencl,
                     opencl-sub-groups, opencl-nvidia or opencl-amd
  --block X[,Y[,Z]]  the block shape to specialise on
  --arch NAME        such as sm_90 or x86-64-v3
  -DNAME[=VALUE], -IFOLDER, --fast-math, --debug
)";

struct Stage {
  llvm::StringLiteral name;
  TargetKind kind;
  llvm::StringLiteral architecture;
  OpenclFlavour flavour = OpenclFlavour::local_memory;
};

constexpr Stage stages[] = {
    {"portable", TargetKind::cpu, "x86-64-v4"},
    {"signatures", TargetKind::cpu, "x86-64-v4"},
    {"ir", TargetKind::cpu, "x86-64-v4"},
    {"ptx", TargetKind::ptx, "sm_90"},
    {"cpu", TargetKind::cpu, "x86-64-v4"},
    {"cpu-threads", TargetKind::cpu, "x86-64-v4"},
    {"opencl", TargetKind::opencl, ""},
    {"opencl-sub-groups", TargetKind::opencl, "", OpenclFlavour::sub_groups},
    {"opencl-nvidia", TargetKind::opencl, "sm_90", OpenclFlavour::nvidia},
    {"opencl-amd", TargetKind::opencl, "", OpenclFlavour::amd},
};

struct Options {
  protocol::ParseRequest parse;
  const Stage* stage = std::begin(stages);
  std::optional<std::array<std::uint32_t, 3>> block;
};

bool read_block(llvm::StringRef text, Options& options) {
  for (std::uint32_t& size : options.block.emplace(std::array{1U, 1U, 1U})) {
    if (text.consumeInteger(10, size) || size == 0) return false;
    if (!text.consume_front(",")) break;
  }
  return text.empty();
}

std::optional<Options> read_options(llvm::ArrayRef<std::string> arguments) {
  Options options;
  protocol::ParseRequest& parse = options.parse;
  const auto next = [&]() -> llvm::StringRef {
    if (arguments.empty()) return "";
    return std::exchange(arguments, arguments.drop_front()).front();
  };
  while (!arguments.empty()) {
    llvm::StringRef word = next();
    if (word == "--emit") {
      const llvm::StringRef name = next();
      options.stage = llvm::find_if(stages, [&](const Stage& stage) { return stage.name == name; });
      if (options.stage == std::end(stages)) return std::nullopt;
    } else if (word == "--block") {
      if (!read_block(next(), options)) return std::nullopt;
    } else if (word == "--arch") {
      parse.target.architecture = next();
    } else if (word == "--fast-math" || word == "--debug") {
      (word == "--debug" ? parse.debug : parse.fast_math) = true;
    } else if (word.consume_front("-D")) {
      const auto [name, value] = (word.empty() ? next() : word).split('=');
      parse.defines[name.str()] = value.empty() ? "1" : value;
    } else if (word.consume_front("-I")) {
      parse.include_dirs.emplace_back(word.empty() ? next() : word);
    } else if (word.starts_with("-") || !parse.instance.empty()) {
      return std::nullopt;
    } else {
      (parse.name.empty() ? parse.name : parse.instance) = word;
    }
  }
  const llvm::StringRef folder = llvm::sys::path::parent_path(parse.name);
  parse.include_dirs.emplace_back(folder.empty() ? "." : folder);
  if (llvm::StringRef(parse.name).ends_with(".cl")) parse.dialect = protocol::Dialect::opencl;
  if (parse.target.architecture.empty()) parse.target.architecture = options.stage->architecture;
  parse.target.kind = options.stage->kind;
  parse.target.flavour = options.stage->flavour;
  parse.target.thread_at_a_time = options.stage->name == "cpu-threads";
  return parse.name.empty() ? std::nullopt : std::optional(options);
}

template <typename Result>
Result ask(const protocol::Request& request) {
  protocol::Reply reply = compile(request);
  if (auto* failure = std::get_if<protocol::Failure>(&reply)) throw CompileFailure(*failure);
  return std::get<Result>(std::move(reply));
}

void print_signatures(const protocol::ParsedProgram& program) {
  for (const protocol::KernelSignature& kernel : program.kernels) {
    llvm::outs() << "kernel " << kernel.name << '(';
    llvm::interleaveComma(kernel.parameters, llvm::outs(),
                          [](const protocol::Parameter& parameter) {
                            llvm::outs() << parameter.spelling << ' ' << parameter.name;
                          });
    llvm::outs() << ")\n";
  }
  for (const std::string& name : program.kernel_templates)
    llvm::outs() << "template " << name << '\n';
  for (const protocol::Variable& variable : program.variables) {
    llvm::outs() << "variable " << variable.type.name << ' ' << variable.name << " at "
                 << variable.offset << '\n';
  }
}

/// Prints the front end's module or, with a request, the portable kernel made from it.
void print_module(const std::string& ir, const protocol::BuildRequest* request, bool debug) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = read_module(ir, context);
  if (request) make_portable_kernel(*module, *request);
  if (!debug) llvm::StripDebugInfo(*module);
  llvm::outs() << *module;
}

void print_stage(const Options& options) {
  const protocol::ParseRequest& parse = options.parse;
  const auto program = ask<protocol::ParsedProgram>(parse);
  llvm::errs() << program.warnings;
  if (options.stage->name == "signatures") return print_signatures(program);
  if (options.stage->name == "ir") return print_module(program.ir, nullptr, parse.debug);
  llvm::outs() << program.standalone_source;
  if (!program.standalone_source.empty()) return;

  for (const protocol::KernelSignature& kernel : program.kernels) {
    if (kernel.symbol.empty()) continue;
    const protocol::BuildRequest build{program.ir,      kernel.symbol, options.block,
                                       parse.fast_math, parse.debug,   parse.target};
    if (options.stage->name == "portable") {
      print_module(program.ir, &build, parse.debug);
    } else {
      const auto code = ask<protocol::KernelCode>(build);
      llvm::outs() << code.code;
      if (!code.remarks.empty()) llvm::errs() << kernel.name << ": " << code.remarks << '\n';
    }
  }
}

}  // namespace

int run_command_line(const std::vector<std::string>& arguments) {
  std::optional<Options> options = read_options(arguments);
  if (!options) {
    llvm::errs() << usage;
    return arguments.front() == "--help" ? 0 : 2;
  }
  const auto file = llvm::MemoryBuffer::getFile(options->parse.name);
  if (!file) {
    llvm::errs() << options->parse.name << ": " << file.getError().message() << '\n';
    return 1;
  }
  options->parse.source = (*file)->getBuffer();
  try {
    print_stage(*options);
    return 0;
  } catch (const CompileFailure& error) {
    llvm::errs() << error.failure.message << '\n' << error.failure.log;
    return 1;
  }
}

}  // namespace crosswarp::compiler
