#include "tools/headway/worker/process/guardian.hpp"

#include <array>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "tools/headway/worker/process/stdio.hpp"

namespace headway::worker {
namespace {

constexpr const char* guardian_script = R"(exec 2>/dev/null
read -r group || exit
read -r _
kill -s TERM -- "-$group" && sleep "$1"
kill -s KILL -- "-$group")";

}  // namespace

guardian::guardian(duration grace) {
  std::array ends{-1, -1};
  const bool made = pipe2(ends.data(), O_CLOEXEC) == 0;
  const descriptor read_end = opened(made ? ends[0] : -1, "cannot make a pipe");
  pipe_ = descriptor{ends[1]};
  shell_.emplace(launch{.argv = {"/bin/sh", "-c", guardian_script, "headway-guardian",
                                 fmt::format("{:.3f}", std::chrono::duration<double>{grace}.count())},
                        .input = read_end.get(),
                        .output = read_end.get(),
                        .errors = read_end.get(),
                        .ends_with_thread = false});
}

void guardian::guard(const process& leader) const {
  const std::string line = fmt::format("{}\n", leader.id());
  if (::write(pipe_.get(), line.data(), line.size()) < 0) throw_errno("cannot guard a command");
}

}  // namespace headway::worker
