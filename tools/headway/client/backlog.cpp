#include "tools/headway/client/backlog.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "http/api/import_row.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/cli/input.hpp"
#include "tools/headway/cli/progress.hpp"

namespace headway::client {
namespace {

/// What a file that was saved in another format is likely to be.
std::string_view advice_on(std::string_view line) {
  if (line.starts_with('[')) return "; for one row per line, pass a JSON array through jq -c '.[]'";
  if (line == "{") return "; for one row per line, pass indented JSON through jq -c .";
  return "";
}

}  // namespace

backlog::backlog(const std::string& path)
    : name_{cli::input_name(path)}, text_{cli::read_input(path, max_size)} {
  std::unordered_map<lease_token, std::size_t> lease_named;
  std::unordered_map<std::string, std::pair<std::int64_t, item_state>> first_rows;
  cli::progress progress{"reading rows"};
  each_row([&](const backlog_row& row) {
    const auto read = http::read_import_line(row.text, static_cast<std::size_t>(row.line));
    if (!read) {
      throw cli::failure{
          fmt::format("{}, {}{}\nNothing was imported.", name_, read.error().detail, advice_on(row.text))};
    }
    progress.advance();
    if (!*read) return;
    const rules::imported_row& fields = **read;
    // The server would skip a repeat too, but in a dry run it cannot know of an earlier chunk's rows.
    if (const auto [first, added] = first_rows.try_emplace(fields.legacy_key, row.line, fields.state);
        !added) {
      // Leaving this one out would have a result published that has been already.
      if (const auto [line, state] = first->second;
          fields.state == item_state::completed && state != fields.state)
        throw cli::failure{
            fmt::format("{}, line {}: it is completed, and line {} has the same legacy key as {}; keep "
                        "one\nNothing was imported.",
                        name_, row.line, line, name_of(state))};
      repeated_lines_.push_back(row.line);
      return;
    }
    if (fields.state == item_state::processing) {
      const auto [known, is_new] = lease_named.try_emplace(fields.lease, leases_.size());
      if (is_new) leases_.emplace_back();
      leases_[known->second].push_back(row);
      lease_of_line_[row.line] = known->second;
    }
    ++rows_;
    if (!fields.tuple && fields.state != item_state::completed && fields.state != item_state::failed)
      ++without_tuple_;
  });
}

void backlog::each_row(const std::function<void(const backlog_row&)>& visit) const {
  std::string_view rest = text_;
  for (std::int64_t line = 1; !rest.empty(); ++line) {
    const std::string_view text = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(text.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
    if (!is_blank(text)) visit({line, boost::trim_copy(text)});
  }
}

void backlog::each_chunk(const std::function<void(std::span<const row_group>)>& visit) const {
  std::vector<row_group> chunk;
  std::size_t rows = 0;
  std::size_t bytes = 0;
  each_row([&](const backlog_row& row) {
    if (std::ranges::binary_search(repeated_lines_, row.line)) return;
    const auto lease = lease_of_line_.find(row.line);
    const bool leased = lease != lease_of_line_.end();
    if (leased && leases_[lease->second].front().line != row.line) return;
    for (const backlog_row& each : chunk.emplace_back(leased ? leases_[lease->second] : row_group{row})) {
      ++rows;
      bytes += each.text.size();
    }
    if (rows < chunk_rows && bytes < chunk_bytes) return;
    visit(chunk);
    chunk.clear();
    rows = bytes = 0;
  });
  if (!chunk.empty()) visit(chunk);
}

}  // namespace headway::client
