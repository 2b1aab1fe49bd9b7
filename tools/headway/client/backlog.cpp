#include "tools/headway/client/backlog.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <system_error>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "http/api/import_row.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/cli/input.hpp"
#include "tools/headway/cli/progress.hpp"

namespace headway::client {
namespace {

using open_file = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void cannot(std::string_view verb, std::string_view name) {
  throw std::system_error{errno, std::generic_category(), fmt::format("cannot {} {}", verb, name)};
}

/// A pipe can be read only once, and the rows are read again after they have all been checked.
open_file spool(std::FILE* stream, std::string_view name) {
  open_file copy{std::tmpfile(), &std::fclose};
  std::array<char, 65536> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), stream))
    if (!copy || std::fwrite(chunk.data(), 1, count, copy.get()) != count)
      cannot("make a temporary copy of", name);
  if (std::ferror(stream) != 0) cannot("read", name);
  if (!copy || std::fflush(copy.get()) != 0) cannot("make a temporary copy of", name);
  return copy;
}

std::shared_ptr<const char> map_whole(const std::string& path, std::string_view name, std::size_t& size) {
  open_file file{path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"), &std::fclose};
  struct stat about{};
  if (path != "-" && (!file || fstat(fileno(file.get()), &about) != 0)) cannot("read", name);
  if (!S_ISREG(about.st_mode)) {
    file = spool(file ? file.get() : stdin, name);
    if (fstat(fileno(file.get()), &about) != 0) cannot("read", name);
  }
  size = static_cast<std::size_t>(about.st_size);
  if (size == 0) return nullptr;
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start == MAP_FAILED) cannot("read", name);
  return {static_cast<const char*>(start), [start, size](const char*) { munmap(start, size); }};
}

/// What a file that was saved in another format is likely to be.
std::string_view advice_on(std::string_view line) {
  if (line.starts_with('[')) return "; for one row per line, pass a JSON array through jq -c '.[]'";
  if (line == "{") return "; for one row per line, pass indented JSON through jq -c .";
  return "";
}

}  // namespace

backlog::backlog(const std::string& path)
    : name_{cli::input_name(path)}, bytes_{map_whole(path, name_, size_)} {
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
  constexpr std::string_view blanks = " \t\r";

  std::string_view rest{bytes_.get(), size_};
  const char line_end = rest.contains('\n') ? '\n' : '\r';
  for (std::int64_t line = 1; !rest.empty(); ++line) {
    std::string_view text = rest.substr(0, rest.find(line_end));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    // On any line, since files get joined.
    text = without_bom(text);
    const auto first = text.find_first_not_of(blanks);
    if (first != std::string_view::npos)
      visit({line, text.substr(first, text.find_last_not_of(blanks) + 1 - first)});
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
