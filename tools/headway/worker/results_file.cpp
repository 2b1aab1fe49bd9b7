#include "tools/headway/worker/results_file.hpp"

#include <algorithm>
#include <cstdlib>
#include <expected>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>

#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/worker/error_stream.hpp"
#include "tools/headway/worker/process.hpp"

namespace headway::worker {
namespace {

using line_fault = std::unexpected<std::string>;

std::expected<report, std::string> read_report(const http::json_view& line) {
  report said;
  const auto result = enum_named<outcome>(lower_case(line.string_at("/outcome").value_or("")));
  if (!result) return line_fault{"`outcome` must be completed, retry, failed, superseded, release or park"};
  said.result = *result;
  for (const auto& [name, value] : line.members()) {
    if (name == "id" || name == "outcome" || value.kind() == http::json_kind::null) continue;
    if (name == "error" && value.string()) {
      said.error = value.string()->substr(0, error_stream::max_tail);
    } else if (name == "retry_in_ms" && value.integer() >= 0 && value.integer() <= max_retry_in.count()) {
      said.retry_in = duration{*value.integer()};
    } else if (name == "hold" && value.string().and_then(enum_named<hold_scope>)) {
      said.hold = enum_named<hold_scope>(*value.string());
    } else {
      return line_fault{fmt::format("`{:.40}` is unknown, mistyped or out of range", name)};
    }
  }
  return said;
}

std::expected<void, std::string> read_line(std::string_view text, const job& work, reports& into) {
  const auto line = http::json_view::parse(text);
  if (!line) return line_fault{line.error().detail};
  // A script that builds the line by hand may well leave out the id's quotes.
  const std::string id = line->text_at("/id");
  const auto item = std::ranges::find(work.items, id, [](const auto& each) { return each.string_at("/id"); });
  if (item == work.items.end()) return line_fault{"`id` must name an item of this batch"};
  auto said = read_report(*line);
  if (!said) return line_fault{said.error()};
  into[static_cast<std::size_t>(item - work.items.begin())] = *std::move(said);
  return {};
}

}  // namespace

results_file::results_file() {
  std::string name = std::filesystem::temp_directory_path() / "headway-results-XXXXXX";
  const descriptor made =
      opened(mkostemp(name.data(), O_CLOEXEC), "cannot make the file for HEADWAY_RESULTS");
  path_ = name;
}

results_file::~results_file() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

results_file::contents results_file::read(const job& work) const {
  contents found{.said = reports(work.items.size())};
  const auto text = read_text(path_, max_size);
  if (!text) {
    found.fault = "HEADWAY_RESULTS cannot be read: " + text.error();
    return found;
  }
  std::istringstream file{*text};
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (is_blank(line)) continue;
    const auto read = read_line(line, work, found.said);
    if (!read && found.fault.empty())
      found.fault = fmt::format("line {} of HEADWAY_RESULTS: {}", number, read.error());
  }
  return found;
}

}  // namespace headway::worker
