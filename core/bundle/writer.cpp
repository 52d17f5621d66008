// Each source and target is one job for a few threads. The bytes do not depend on their timing.
#include "core/bundle/writer.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <crosswarp/configure.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include "core/access.hpp"
#include "core/bundle/format.hpp"
#include "core/bundle/module_compiler.hpp"
#include "core/bundle/state.hpp"
#include "core/bundle/targets.hpp"
#include "core/files.hpp"
#include "core/source.hpp"
#include "core/wording.hpp"

namespace crosswarp::core::bundle {
namespace {

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Throws the error of the first order that has one.
std::vector<CompiledModule> compile_all(const std::vector<ModuleOrder>& orders, unsigned jobs) {
  std::vector<CompiledModule> modules(orders.size());
  std::vector<std::exception_ptr> errors(orders.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < orders.size(); i = next++) {
      try {
        modules[i] = compile_module(orders[i]);
      } catch (...) {
        errors[i] = std::current_exception();
        next = orders.size();
      }
    }
  };
  {
    std::vector<std::jthread> others;
    const std::size_t threads =
        std::min<std::size_t>(jobs != 0 ? jobs : usable_cores(), orders.size());
    for (std::size_t i = 1; i < threads; ++i) others.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return modules;
}

/// One of the user's files, and what all its targets found in it.
struct Source {
  std::string path;
  protocol::ParseRequest request;
  std::set<std::string> files{};
  std::size_t kernel_count = 0;
  std::set<std::string> kernel_templates{};
};

class Writer {
 public:
  Writer(const BundleOptions& options, const Library& library)
      : options_(options),
        library_(library),
        contents_{std::string(version()), library.digest, library.names, {}} {}

  BundleCompilation run(const std::vector<std::string>& paths) {
    const std::vector<protocol::Target> targets = targets_named(options_.targets);
    for (const std::string& path : paths) order_source(path, targets);
    for (const auto& [request, block, needs_fp64] : library_.kernels) {
      orders_.push_back({.kind = PartKind::library,
                         .name = request.instance,
                         .request = request,
                         .blocks = {{block}},
                         .needs_fp64 = needs_fp64});
    }
    std::vector<CompiledModule> modules = compile_all(orders_, options_.jobs);
    for (std::size_t i = 0; i < orders_.size(); ++i) take(orders_[i], std::move(modules[i]));
    check_names();
    for (const auto& [name, source] : sources_) finish_source(name, source);
    add_self_tests(targets);

    result_.files.assign(files_.begin(), files_.end());
    result_.bundle =
        Access::handle<Bundle>(std::make_shared<BundleState>(encode(contents_), "the bundle"));
    return std::move(result_);
  }

 private:
  void order_source(const std::string& path, const std::vector<protocol::Target>& targets) {
    const std::string name = options_.prefix + path.substr(path.rfind('/') + 1);
    const auto [entry, is_new] =
        sources_.emplace(name, Source{path, request_for_file(path, options_.compile)});
    if (!is_new) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{} and {} would both be called {}; bundle them apart, with prefixes",
                              entry->second.path, path, name));
    }
    for (const protocol::Target& target : targets) {
      orders_.push_back({PartKind::program, name, entry->second.request, options_.instances,
                         options_.blocks, options_.keep_source});
      orders_.back().request.target = target;
    }
  }

  void take(const ModuleOrder& order, CompiledModule module) {
    for (Part& part : module.parts) contents_.parts.push_back(std::move(part));
    if (order.kind != PartKind::program) return;
    Source& source = sources_.at(order.name);
    source.files.merge(module.files);
    source.kernel_count += module.kernel_count;
    source.kernel_templates.insert(module.kernel_templates.begin(), module.kernel_templates.end());
    found_.merge(module.found);
    misses_.merge(module.misses);
    if (result_.warnings.find(module.warnings) == std::string::npos) {
      result_.warnings += module.warnings;
    }
  }

  /// A name that no source has for any target is a mistake.
  void check_names() const {
    std::vector<std::string> templates;
    for (const auto& [name, source] : sources_) {
      templates.insert(templates.end(), source.kernel_templates.begin(),
                       source.kernel_templates.end());
    }
    for (const std::string& instance : options_.instances) {
      if (found_.contains(instance)) continue;
      if (const auto miss = misses_.find(instance); miss != misses_.end()) throw miss->second;
      throw CompileError(ErrorCode::not_found,
                         fmt::format("no source has a template for '{}'; their templates are {}",
                                     instance, spell_list(templates)),
                         "");
    }
    for (const auto& [block, kernel] : options_.blocks) {
      if (found_.contains(kernel) || kernel.empty()) continue;
      throw CompileError(ErrorCode::not_found,
                         fmt::format("a block of {} is asked for '{}', but no such kernel is "
                                     "in the bundle",
                                     spell_shape(block), kernel),
                         "");
    }
  }

  void finish_source(const std::string& name, const Source& source) {
    if (source.kernel_count == 0) {
      const std::string advice =
          source.kernel_templates.empty()
              ? ""
              : fmt::format(
                    " but templates; name an instance, such as \"{}<float>\", in INSTANCES "
                    "or with --instance",
                    *source.kernel_templates.begin());
      throw CompileError(ErrorCode::not_found, source.path + " has no kernel" + advice, "");
    }
    files_.insert(absolute_path(source.path));
    files_.insert(source.files.begin(), source.files.end());
    if (!options_.keep_source) return;

    // A header in memory that is named by its whole path covers that place on any machine.
    protocol::ParseRequest request = source.request;
    request.name = absolute_path(source.path);
    for (const std::string& file : source.files) {
      if (auto text = read_file(file)) request.headers.emplace(file, std::move(*text));
    }
    contents_.parts.push_back(pack_source(name, request));
  }

  void add_self_tests(const std::vector<protocol::Target>& targets) {
    std::set<protocol::OpenclFlavour> tested{protocol::OpenclFlavour::local_memory};
    // The oldest architecture comes first, and its test serves the rest.
    for (protocol::Target target : targets) {
      if (!tested.insert(target.flavour).second) continue;
      const Module module{.kernels = {{.forms = {{.code = compile_self_test(target)}}}}};
      target.fp64 = target.int64_atomics = false;
      contents_.parts.push_back(pack(PartKind::self_test, module, target));
    }
  }

  const BundleOptions& options_;
  const Library& library_;
  Contents contents_;
  std::map<std::string, Source> sources_;
  std::vector<ModuleOrder> orders_;
  std::set<std::string> found_;
  std::map<std::string, CompileError> misses_;
  std::set<std::string> files_;
  BundleCompilation result_;
};

}  // namespace

BundleCompilation write_bundle(const std::vector<std::string>& paths, const BundleOptions& options,
                               const Library& library) {
  if (options.compile.compiler == Compiler::vendor) {
    throw Error(ErrorCode::unsupported, "a vendor's compiler needs a device, so it cannot bundle");
  }
  return Writer(options, library).run(paths);
}

}  // namespace crosswarp::core::bundle
