#include "tools/headway/cli/progress.hpp"

#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

#include "store/base/time.hpp"

namespace headway::cli {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

progress::progress(std::string label, std::optional<std::int64_t> total)
    : label_{std::move(label)}, total_{total}, on_terminal_{isatty(STDERR_FILENO) == 1} {}

progress::~progress() {
  if (shown_ && on_terminal_) std::fputs(erase_line, stderr);
}

progress::clock::duration progress::period() const {
  return on_terminal_ ? duration{200} : duration{2000};
}

void progress::advance(std::int64_t count) {
  done_ += count;
  const auto now = clock::now();
  if (now - last_shown_ < period()) return;
  last_shown_ = now;
  shown_ = true;

  std::string line = fmt::format("{}: {}", label_, done_);
  if (total_ && done_ > 0 && done_ <= *total_) {
    const double share = static_cast<double>(done_) / static_cast<double>(*total_);
    const auto left = std::chrono::ceil<std::chrono::seconds>((now - started_) * (1 / share - 1));
    line += fmt::format(" of {} ({:.0f}%), about {} left", *total_, share * 100, format_duration(left));
  }
  std::fputs((on_terminal_ ? erase_line + line : line + '\n').c_str(), stderr);
}

}  // namespace headway::cli
