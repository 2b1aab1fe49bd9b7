#include "tools/headway/worker/command/results_file.hpp"

#include <algorithm>
#include <expected>
#include <sstream>

#include <fmt/format.h>

#include "http/json/writer.hpp"
#include "store/base/text.hpp"
#include "tools/headway/worker/command/command_stream.hpp"

namespace headway::worker {
namespace {

using line_fault = std::unexpected<std::string>;

std::expected<report, std::string> read_report(const http::json_view& line) {
  report said;
  const auto result = enum_named<outcome>(lower_case(line.string_at("/outcome").value_or("")));
  if (!result)
    return line_fault{"`outcome` must be completed, retry, failed, skipped, superseded, release or park"};
  said.result = *result;
  for (const auto& [name, value] : line.members()) {
    if (name == "id" || name == "outcome" || value.kind() == http::json_kind::null) continue;
    if (name == "error" && value.string()) {
      said.quoted = value.string()->substr(0, command_stream::max_tail);
    } else if (name == "retry_in_ms" && value.integer() >= 0 && value.integer() <= max_retry_in.count()) {
      said.retry_in = duration{*value.integer()};
    } else if (name == "url" && value.string() && value.string()->size() <= max_url_size) {
      said.url = *value.string();
    } else if (name == "hold" && value.string().and_then(enum_named<hold_scope>)) {
      said.hold = enum_named<hold_scope>(*value.string());
    } else if (name == "verdict" && value.string().and_then(enum_named<verdict>)) {
      said.found = enum_named<verdict>(*value.string());
    } else if (name == "reason" && value.string().and_then(enum_named<skip_reason>)) {
      said.skipped_for = enum_named<skip_reason>(*value.string());
    } else if (name == "publish" && value.kind() == http::json_kind::object) {
      said.publish = value.text();
    } else {
      return line_fault{fmt::format("`{:.40}` is unknown, mistyped or out of range", name)};
    }
  }
  return said;
}

std::expected<void, std::string> read_line(std::string_view text, const secret_mask& mask,
                                           const assignment& work, reports& into) {
  const auto line = http::json_view::parse(text);
  if (!line) return line_fault{line.error().detail};
  // A script that builds the line by hand may well leave out the id's quotes.
  const std::string id = line->text_at("/id");
  const auto item = std::ranges::find(work.items, id, [](const auto& each) { return each.string_at("/id"); });
  if (item == work.items.end()) return line_fault{"`id` must name an item of this batch"};
  const std::string masked = mask.json(*line);
  auto said = read_report(http::json_view::parse(masked).value());
  if (!said) return line_fault{said.error()};
  into[static_cast<std::size_t>(item - work.items.begin())] = *std::move(said);
  return {};
}

}  // namespace

batch_results read_batch_results(const written_file& file, const secret_mask& mask, const assignment& work) {
  batch_results found{.said = reports(work.items.size())};
  if (file.state != file_state::read) {
    found.fault = "HEADWAY_RESULTS cannot be read: " + file.text;
    return found;
  }
  std::istringstream lines{file.text};
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    if (is_blank(line)) continue;
    const auto read = read_line(line, mask, work, found.said);
    if (!read && found.fault.empty())
      found.fault = fmt::format("line {} of HEADWAY_RESULTS: {}", number, read.error());
  }
  return found;
}

void add_result(report& said, const written_file& file, const secret_mask& mask, const std::string& lane) {
  if (file.state != file_state::read) {
    // Whatever cleans up temporary files may have taken it, and would spare the next.
    said.lose_result(file.state == file_state::missing ? outcome::retry : outcome::failed,
                     "HEADWAY_PUBLISH_FILE cannot be read: " + file.text);
  } else if (const auto payload = http::json_view::parse(file.text)) {
    said.publish = http::with_raw({{"lane", lane}}, "payload", mask.json(*payload));
  } else if (!is_blank(file.text)) {
    said.lose_result(outcome::failed, "HEADWAY_PUBLISH_FILE must hold JSON: " + payload.error().detail);
  }
}

}  // namespace headway::worker
