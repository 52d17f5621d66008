// The NAME=VALUE words of `crosswarp run`, matched to a kernel and put on its device.
#pragma once

#include <crosswarp/launch.hpp>
#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/texture.hpp>

#include <deque>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/data.hpp"

namespace crosswarp::cli {

/// An array as a launch left it.
struct Result {
  std::string name;
  Scalar scalar = Scalar::none;
  HostArray array;
  std::vector<bool> changed;  ///< For each scalar; empty if the launch changed none.
};

class BoundArguments {
 public:
  /// Uploads the arrays and sets the variables. Throws for any name or value that does not fit.
  BoundArguments(const RunCommand& command, const Program& program, const Kernel& kernel,
                 const Queue& queue);

  const std::vector<Argument>& list() const { return arguments_; }

  /// Waits, and gives every array argument and every variable.
  std::vector<Result> download() const;

 private:
  struct Array {
    std::string name;
    Scalar scalar;
    HostArray before;
    Buffer<std::byte> buffer;
  };

  Argument bind(const Parameter& parameter, const std::string& name, const std::string& text);
  void bind(const Program& program, const Variable& variable, const RunCommand& command);

  Queue queue_;
  std::vector<Argument> arguments_;
  std::vector<Array> arrays_;
  // Arguments point into these, whose elements never move.
  std::deque<std::string> objects_;
  std::deque<Texture> textures_;
};

}  // namespace crosswarp::cli
