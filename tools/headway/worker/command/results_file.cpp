#include "tools/headway/worker/command/results_file.hpp"

#include <algorithm>
#include <expected>
#include <sstream>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/worker/command/command_stream.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t max_results_size = std::size_t{4} << 20U;
/// The server's `max_body` decides below this.
constexpr std::size_t max_result_size = std::size_t{128} << 20U;

using line_fault = std::unexpected<std::string>;

std::expected<report, std::string> read_report(const http::json_view& line) {
  report said;
  const auto result = enum_named<outcome>(lower_case(line.string_at("/outcome").value_or("")));
  if (!result) return line_fault{"`outcome` must be completed, retry, failed, superseded, release or park"};
  said.result = *result;
  for (const auto& [name, value] : line.members()) {
    if (name == "id" || name == "outcome" || value.kind() == http::json_kind::null) continue;
    if (name == "error" && value.string()) {
      said.error = value.string()->substr(0, command_stream::max_tail);
    } else if (name == "retry_in_ms" && value.integer() >= 0 && value.integer() <= max_retry_in.count()) {
      said.retry_in = duration{*value.integer()};
    } else if (name == "url" && value.string() && value.string()->size() <= max_url_size) {
      said.url = *value.string();
    } else if (name == "hold" && value.string().and_then(enum_named<hold_scope>)) {
      said.hold = enum_named<hold_scope>(*value.string());
    } else if (name == "publish" && value.kind() == http::json_kind::object) {
      said.publish = value.text();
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

batch_results read_batch_results(const std::filesystem::path& path, const job& work) {
  batch_results found{.said = reports(work.items.size())};
  const auto text = read_text(path, max_results_size);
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

report with_result_in(const std::filesystem::path& file, const std::string& lane) {
  const auto text = read_text(file, max_result_size);
  if (!text) return {outcome::retry, "HEADWAY_PUBLISH_FILE cannot be read: " + text.error()};
  if (is_blank(*text)) return {outcome::completed};
  const auto payload = http::json_view::parse(*text);
  if (!payload) return {outcome::retry, "HEADWAY_PUBLISH_FILE must hold JSON: " + payload.error().detail};
  return {.publish = fmt::format(R"({{"lane":{},"payload":{}}})", serialize(boost::json::value(lane)),
                                 payload->text())};
}

}  // namespace headway::worker
