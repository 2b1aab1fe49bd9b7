#include "store/format/earlier_notes.hpp"

#include <boost/json/parse.hpp>

#include "store/base/text.hpp"
#include "store/format/earlier.hpp"
#include "store/format/keys.hpp"
#include "store/format/rows.hpp"
#include "store/format/seal.hpp"

namespace headway::store {
namespace {

/// Under the empty name came a lane's limits, and under names that no lane has, handovers and output.
void append_nameless(std::vector<row>& out, const entry& note) {
  std::string_view rest = std::string_view{note.key}.substr(1);
  const lane_name lane{take_text(rest)};
  if (lane.value.empty())
    append_rows(out, decode<handover>(note.key, note.value));
  else if (lane.value == "/output")
    out.push_back({table::outputs, std::string{rest}, seal(rest, std::string{unseal(note.key, note.value)})});
  else
    append_rows(out, limit_change{lane, decode<named_limit_record>(note.key, note.value)});
}

/// Each step had its totals, and then the number that wait.
chart_hour chart_in(const boost::json::object& note) {
  chart_hour hour{.lane = {note.at("activity_of").as_string().c_str()}};
  for (const auto& [seconds, numbers] : note.at("steps").as_object()) {
    activity_step step{.waiting = numbers.at(totals_in_format_2).as_int64()};
    for (std::size_t n = 0; n < totals_in_format_2; ++n) step.totals.values[n] = numbers.at(n).as_int64();
    const time_point at{std::chrono::seconds{whole_number(seconds).value_or(0)}};
    hour.start = std::chrono::floor<std::chrono::hours>(at);
    hour.steps.emplace_back(at, step);
  }
  return hour;
}

repository_name repository_in(const boost::json::object& note) {
  const auto text = [&](std::string_view name) { return std::string{note.at(name).as_string()}; };
  return {{text("source"), text("id"), text("name")}, text("in_keys"), note.at("order").as_int64()};
}

/// A long name was hashed in its key, so only the JSON tells what a note is.
void append_named(std::vector<row>& out, const entry& note) {
  boost::json::error_code not_json;
  const boost::json::value text = boost::json::parse(decode<std::string>(note.key, note.value), not_json);
  const boost::json::object* members = text.if_object();
  if (members && members->contains("activity_of")) append_rows(out, chart_in(*members));
  if (members && members->contains("in_keys")) append_rows(out, repository_in(*members));
}

}  // namespace

std::vector<row> rows_in_place_of(const entry& note) {
  std::vector<row> rows;
  if (is_sealed(note.key, note.value))
    (note.key.starts_with('\0') ? append_nameless : append_named)(rows, note);
  return rows;
}

}  // namespace headway::store
