#include <cstdio>
#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include "store/base/text.hpp"
#include "tools/headway/terminal/output_filter.hpp"
#include "tools/headway/terminal/session.hpp"

namespace headway::commands {
namespace {

constexpr duration follow_interval{300};

struct logs_arguments {
  std::string id;
  std::optional<std::int64_t> attempt;
  bool follow = false;
};

/// How far the output of a run has been printed.
struct reading_place {
  std::int64_t run = 0;
  std::int64_t end = 0;
  terminal::output_filter filter;

  void print_what_is_new(http::response reply) {
    const auto number = [&reply](const char* name) {
      return whole_number(http::find_header(reply.headers, name).value_or("")).value_or(0);
    };
    const reading_place now{number("Headway-Output-Run"), number("Headway-Output-End")};
    const std::string tail = client::accepted(std::move(reply));
    if (now.run == 0) return;
    if (now.run != run && run != 0) fmt::print(stderr, "-- the next attempt --\n");
    const auto fresh =
        static_cast<std::size_t>(std::max<std::int64_t>(0, now.end - (now.run == run ? end : 0)));
    if (fresh > tail.size()) fmt::print(stderr, "-- {} were not kept --\n", format_size(fresh - tail.size()));
    const std::string text = tail.substr(tail.size() - std::min(fresh, tail.size()));
    // A terminal must show it and not obey it. A file or a pipe gets it as it is.
    fmt::print("{}", isatty(STDOUT_FILENO) == 1 ? filter.pass(text) : text);
    std::fflush(stdout);
    run = now.run;
    end = now.end;
  }
};

bool may_print_more(const http::json_view& item, const logs_arguments& given) {
  const std::string state = item.text_at("/state");
  const std::vector<http::json_view> kept = item.elements_at("/output_attempts");
  const auto latest =
      std::max(item.integer_at("/attempts"), kept.empty() ? std::nullopt : kept.back().integer());
  if (given.attempt) return state == "processing" && latest == given.attempt;
  return state == "processing" || state == "pending" || state == "retryable";
}

void print_logs(client::blocking& api, const logs_arguments& given) {
  const std::string target =
      terminal::item_path(given.id, "/output") +
      client::query({{"attempt", given.attempt ? std::to_string(*given.attempt) : ""}});
  reading_place place;
  for (bool more = true; more;) {
    // The state is asked for first, so that the last output of a run that ends is not missed.
    more = given.follow && may_print_more(*api.get(terminal::item_path(given.id)), given);
    place.print_what_is_new(api.send({"GET", target}));
    if (more) std::this_thread::sleep_for(follow_interval);
  }
  if (place.run == 0 && isatty(STDERR_FILENO) == 1) fmt::print(stderr, "That attempt has no output.\n");
}

}  // namespace

cli::command logs_command() {
  const auto server = std::make_shared<client::flags>();
  const auto given = std::make_shared<logs_arguments>();
  return {.name = "logs",
          .group = "Inspect",
          .summary = "Print what an item's latest attempt has written.",
          .examples = "headway logs 42\nheadway logs 42 --follow\nheadway logs 42 --attempt 1",
          .options = client::with_api_options(
              *server, {{"id", "ID", "The item, as `headway items` lists it.", &given->id, true},
                        {"--attempt", "N", "Another of its last five attempts.", &given->attempt},
                        {"--follow", "", "Go on until the item has ended.", &given->follow}}),
          .run = [server, given] {
            client::blocking api{client::find_endpoint(*server)};
            print_logs(api, *given);
            return 0;
          }};
}

}  // namespace headway::commands
