#include <charconv>

#include <fmt/core.h>

#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/progress.hpp"
#include "tools/headway/client/backlog.hpp"
#include "tools/headway/client/blocking.hpp"

namespace headway::commands {
namespace {

struct import_options {
  client::flags server;
  std::string file;
  std::string lane = "publications";
  bool dry_run = false;
  bool json = false;
};

struct import_counts {
  std::int64_t imported = 0;
  std::int64_t skipped = 0;
};

/// The server counts lines within a request. This gives each `line N` its number in the file.
std::string with_file_lines(std::string message, const std::vector<std::int64_t>& lines) {
  constexpr std::string_view word = "line ";
  for (auto at = message.find(word); at != std::string::npos; at = message.find(word, at)) {
    at += word.size();
    std::size_t nth = 0;
    const char* const digits = message.data() + at;
    const char* const end = std::from_chars(digits, message.data() + message.size(), nth).ptr;
    if (nth >= 1 && nth <= lines.size())
      message.replace(at, static_cast<std::size_t>(end - digits), std::to_string(lines[nth - 1]));
  }
  return message;
}

/// One journey of the whole file to the server, which checks it or stores it.
class import_pass {
public:
  import_pass(client::blocking& api, const client::backlog& file, const std::string& lane, bool dry_run)
      : api_{api},
        file_{file},
        target_{client::lane_path(lane, dry_run ? "/import?dry_run=true" : "/import")},
        dry_run_{dry_run},
        progress_{dry_run ? "checking rows" : "importing rows", file.rows()} {}

  import_counts run() {
    // Even a file without rows should hear of a wrong lane or token.
    if (file_.rows() == 0) send({});
    file_.each_chunk([this](std::span<const client::row_group> chunk) { send(chunk); });
    return counts_;
  }

private:
  void send(std::span<const client::row_group> chunk) {
    std::string body;
    std::vector<std::int64_t> lines;
    for (const client::row_group& group : chunk) {
      for (const client::backlog_row& row : group) {
        body.append(row.text) += '\n';
        lines.push_back(row.line);
      }
    }
    try {
      const client::document reply = api_.post_patiently(target_, body);
      counts_.imported += reply->integer_at("/imported").value_or(0);
      counts_.skipped += reply->integer_at("/skipped").value_or(0);
      progress_.advance(std::ssize(lines));
    } catch (const client::error& refused) {
      if (refused.code != refusal_code::too_large || chunk.size() < 2) give_up(refused, lines);
      send(chunk.first(chunk.size() / 2));
      send(chunk.subspan(chunk.size() / 2));
    }
  }

  [[noreturn]] void give_up(const client::error& refused, const std::vector<std::int64_t>& lines) const {
    std::string cause = refused.what();
    if (cause.starts_with("line "))
      cause = fmt::format("{}, {}", file_.name(), with_file_lines(cause, lines));
    else if (refused.code == refusal_code::too_large && !lines.empty())
      cause = fmt::format("{}, line {}: {}", file_.name(), lines.front(), cause);
    if (dry_run_) throw cli::failure{cause + "\nNothing was imported."};
    throw cli::failure{
        fmt::format("{}\nIt stopped after {} of {}. Run it again to go on: what is there is skipped.", cause,
                    counts_.imported + counts_.skipped, counted(file_.rows(), "row"))};
  }

  client::blocking& api_;
  const client::backlog& file_;
  std::string target_;
  bool dry_run_;
  cli::progress progress_;
  import_counts counts_;
};

int import_backlog(const import_options& given) {
  client::blocking api{client::find_endpoint(given.server)};
  const client::backlog file{given.file};
  // Only the server knows its limits, so it too sees every row before it stores any.
  import_counts counts = import_pass{api, file, given.lane, true}.run();
  if (!given.dry_run) counts = import_pass{api, file, given.lane, false}.run();
  counts.skipped += file.repeats();
  if (file.without_tuple() > 0)
    spdlog::warn(
        "{} without lease_revision and claim_generation will be published even beside a newer result",
        counted(file.without_tuple(), "row"));

  if (given.json) {
    fmt::print("{{\"dry_run\":{},\"imported\":{},\"skipped\":{}}}\n", given.dry_run, counts.imported,
               counts.skipped);
    return 0;
  }
  fmt::print("{} {} into {}", given.dry_run ? "Would import" : "Imported", counted(counts.imported, "row"),
             printable(given.lane));
  if (counts.skipped > 0) fmt::print(", skipping {} whose legacy key is known", counts.skipped);
  fmt::print(".\n");
  if (given.dry_run)
    fmt::print("This was a dry run, and every line is good.\n");
  else if (counts.imported > 0)
    fmt::print("Next, `headway reconcile` shows which of them are duplicates or outdated.\n");
  return 0;
}

}  // namespace

cli::command import_command() {
  const auto given = std::make_shared<import_options>();
  return {
      .name = "import",
      .group = "Operate",
      .summary =
          "Move an existing publication queue in, from JSON Lines\n\n"
          "Every line is checked before any is stored. Rows that the lane has imported before are skipped,\n"
          "so it is safe to repeat. A row looks like this:\n\n"
          R"(  {"legacy_key": "acme/app#7@publish:900:1", "lease_revision": 3, "claim_generation": 1, "payload": {}})",
      .examples =
          "headway import --dry-run backlog.jsonl\n"
          "headway import backlog.jsonl\n"
          "jq -c '.[]' export.json | headway import -",
      .options = client::with_api_options(
          given->server, {{"file", "FILE", "One row per line, or - for standard input", &given->file, true},
                          {"--lane", "NAME", "A publication lane (default: publications)", &given->lane},
                          {"--dry-run", "", "Check the file and count, but store nothing", &given->dry_run},
                          {"--json", "", "Print the counts as JSON", &given->json}}),
      .run = [given] { return import_backlog(*given); }};
}

}  // namespace headway::commands
