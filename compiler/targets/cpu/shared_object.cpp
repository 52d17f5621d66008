// Links native code, so that the system's loader can load it.
#include "compiler/targets/cpu/shared_object.hpp"

#include <lld/Common/Driver.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "compiler/failure.hpp"

LLD_HAS_DRIVER(elf)

namespace crosswarp::compiler::cpu {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {
    if (number < 0)
      internal_error(llvm::Twine("no file descriptor for the linker: ") + std::strerror(errno));
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }
  std::string path() const { return "/proc/self/fd/" + std::to_string(number_); }

 private:
  int number_;
};

}  // namespace

std::string link_shared_object(std::string_view object) {
  const Descriptor input(memfd_create("kernel.o", 0));
  llvm::raw_fd_ostream(input.number(), false) << object;

  // lld puts a named output in place by renaming, which needs a folder; standard output needs none.
  const Descriptor output(memfd_create("kernel.so", 0));
  const Descriptor standard_output(dup(STDOUT_FILENO));
  llvm::outs().flush();
  dup2(output.number(), STDOUT_FILENO);
  std::string log;
  llvm::raw_string_ostream log_stream(log);
  const std::string path = input.path();
  const lld::Result result = lld::lldMain({"ld.lld", "-shared", "--threads=1", "-z", "noexecstack",
                                           "-z", "now", "-o", "-", path.c_str()},
                                          log_stream, log_stream, {{lld::Gnu, &lld::elf::link}});
  llvm::outs().flush();
  dup2(standard_output.number(), STDOUT_FILENO);

  auto linked = llvm::MemoryBuffer::getFile(output.path());
  if (result.retCode != 0 || !linked) internal_error("linking failed: " + log);
  return (*linked)->getBuffer().str();
}

}  // namespace crosswarp::compiler::cpu
