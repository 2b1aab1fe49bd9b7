// An older queue's rows move in.
#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "actors/rules/core/lineage.hpp"
#include "actors/rules/publication/key.hpp"
#include "http/api/fields.hpp"
#include "http/api/import_row.hpp"
#include "http/api/routes.hpp"
#include "http/engine/item_json.hpp"

namespace headway::http {
namespace {

using row_list = std::vector<rules::imported_row>;

/// Each row takes some 3 KB until all are stored.
constexpr std::size_t max_import_rows = 50'000;

result<row_list> read_rows(std::string_view body) {
  row_list rows;
  std::size_t number = 0;
  for (const auto line : std::views::split(body, '\n')) {
    auto row = read_import_line({line.begin(), line.end()}, ++number);
    if (!row) return std::unexpected{std::move(row.error())};
    if (*row) rows.push_back(std::move(**row));
    if (rows.size() > max_import_rows)
      return refuse(refusal_code::too_large,
                    fmt::format("a request may have {} rows; send more in several, as `headway import` does",
                                max_import_rows));
  }
  return rows;
}

/// Claims draw their revisions from the sequence. It must pass the old queue's, or the results of new
/// reviews would fall below the imported fences. One that is too great to follow is left to the operator.
void pass_imported_revisions(const row_list& rows, const engine& queue) {
  constexpr std::int64_t max_followed_revision = 1'000'000'000'000'000;
  std::int64_t greatest = 0;
  for (const rules::imported_row& row : rows)
    if (row.tuple && row.tuple->lease_revision < max_followed_revision)
      greatest = std::max(greatest, row.tuple->lease_revision);
  std::ignore = queue.draw_serials(std::max<serial>(0, greatest - queue.draw_serials(1)));
}

std::vector<keyed_command> by_lineage(row_list rows, const engine& queue) {
  const time_point now = queue.now();
  serial arrival = queue.draw_serials(std::ssize(rows));
  std::vector<keyed_command> commands;
  std::map<lineage_key, std::size_t> open;  // The index of each lineage's latest command.
  const auto rows_of = [&](std::size_t index) -> row_list& {
    return std::get<rules::import_rows>(commands[index].second).rows;
  };
  for (rules::imported_row& row : rows) {
    row.arrival = arrival++;
    row.received_at = row.received_at.value_or(now);
    const lineage_key key = rules::publication_key(row.facts.repository, *row.facts.number);
    const auto [latest, first] = open.try_emplace(key);
    if (first || rows_of(latest->second).size() == rules::max_step) {
      latest->second = commands.size();
      commands.emplace_back(key, rules::import_rows{});
    }
    rows_of(latest->second).push_back(std::move(row));
  }
  return commands;
}

std::size_t count_new(store::view& stored, const lane_name& lane, const row_list& rows) {
  std::set<std::string> distinct;
  for (const rules::imported_row& row : rows) distinct.insert(row.legacy_key);
  const std::vector<std::string> keys{distinct.begin(), distinct.end()};
  return keys.size() - stored.imported_among(lane, keys).size();
}

task<response> post_import(call& asked) {
  expect_configured(*asked.lane);
  asked.expect_kind(lane_kind::publication);
  asked.expect_query({"dry_run"});
  const bool dry_run = asked.flag("dry_run");

  const lane_name& lane = asked.lane->name;
  row_list rows = must(co_await asked.api.aside([&] { return read_rows(asked.message.body); }));
  const std::size_t count = rows.size();
  std::size_t imported = 0;
  if (dry_run) {
    imported =
        must(co_await asked.api.read([&](store::view& stored) { return count_new(stored, lane, rows); }));
  } else {
    pass_imported_revisions(rows, asked.api.queue());
    std::vector<keyed_command> commands = by_lineage(std::move(rows), asked.api.queue());
    auto answers = co_await asked.api.submit_all(lane, std::move(commands));
    for (result<rules::answer>& each : answers) imported += must(std::move(each)).changed;
  }
  co_return ok({{"imported", imported}, {"skipped", count - imported}});
}

}  // namespace

void add_import_routes(std::vector<route>& routes) {
  routes.push_back({"POST", "/v1/lanes/{lane}/import", scope::admin, post_import});
}

}  // namespace headway::http
