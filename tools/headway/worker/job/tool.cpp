#include "tools/headway/worker/job/tool.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>

#include "store/base/text.hpp"

namespace headway::worker {

std::string tool_result::complaint() const {
  constexpr std::size_t max_complaint = 600;
  std::string text = end_of(valid_utf8(boost::trim_copy(errors)), max_complaint);
  std::ranges::replace(text, '\n', ' ');
  return text.empty() ? "exit status " + std::to_string(status) : printable(text);
}

tool_result run_tool(std::vector<std::string> argv, environment variables, const std::stop_token& stop) {
  // After SIGTERM, git needs a moment to remove its lock files.
  constexpr duration moment{200};
  const memory_file input;
  const memory_file output;
  const memory_file errors;
  const process child{{.argv = std::move(argv),
                       .variables = std::move(variables),
                       .input = input.get(),
                       .output = output.get(),
                       .errors = errors.get()}};
  const std::stop_callback on_stop{stop, [&child] { child.signal_group(SIGTERM); }};
  std::optional<ending> end;
  for (bool last = false; !end && !last; end = child.wait(moment)) last = stop.stop_requested();
  return {end ? end->status : 128 + SIGKILL, output.contents(), errors.contents()};
}

}  // namespace headway::worker
