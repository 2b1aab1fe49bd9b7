#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/cli/progress.hpp"
#include "tools/headway/terminal/passes.hpp"

namespace headway::commands {
namespace {

constexpr int max_pass_size = 1000;
constexpr std::size_t max_reconcile_samples = 10;

struct reconcile_options {
  client::flags server;
  std::string lane = "publications";
  std::int64_t max_items = max_pass_size;
  bool apply = false;
  bool json = false;
};

struct reconcile_summary : terminal::pass_sums {
  duration took{};
  std::vector<std::string> samples;
};

std::string sample_line(const http::json_view& sample) {
  return fmt::format("item {}  {}  {}", sample.text_at("/id"),
                     sample.string_at("/legacy_key").value_or(sample.text_at("/key")),
                     sample.text_at("/reason"));
}

reconcile_summary reconcile_all(const reconcile_options& given) {
  boost::json::object request;
  request["apply"] = given.apply;
  request["max_items"] = cli::within("--max-items", given.max_items, 1, max_pass_size);
  client::blocking api{client::find_endpoint(given.server)};

  reconcile_summary sum;
  cli::progress progress{given.apply ? "items retired" : "items to retire"};
  const auto started = std::chrono::steady_clock::now();
  for (bool more = true; more;) {
    const auto pass = api.post_patiently(client::lane_path(given.lane, "/reconcile"), serialize(request));
    for (const http::json_view& sample : pass->elements_at("/sample"))
      if (sum.samples.size() < max_reconcile_samples) sum.samples.push_back(sample_line(sample));
    progress.advance(pass->integer_at("/eligible").value_or(0));
    more = sum.add(*pass, request);
  }
  sum.took = std::chrono::ceil<duration>(std::chrono::steady_clock::now() - started);
  return sum;
}

void print_reconciled(const reconcile_options& given, const reconcile_summary& sum) {
  fmt::print("{} {} in {} ({}, {}).\n", given.apply ? "Retired" : "Would retire",
             counted(given.apply ? sum.changed : sum.eligible, "item"), printable(given.lane),
             counted(sum.passes, "pass", "passes"), format_duration(sum.took));
  for (const std::string& sample : sum.samples) fmt::print("  {}\n", printable(sample));
  if (const auto rest = sum.eligible - std::ssize(sum.samples); rest > 0 && !sum.samples.empty())
    fmt::print("  and {} more\n", rest);
  if (sum.protected_by_lease > 0)
    fmt::print("A lease protects {}; run this again once it has ended.\n",
               counted(sum.protected_by_lease, "item"));
  if (!given.apply && sum.eligible > 0) fmt::print("This was a dry run. Add --apply to do it.\n");
}

int reconcile_lane(const reconcile_options& given) {
  const reconcile_summary sum = reconcile_all(given);
  if (given.json) {
    fmt::print(R"({{"applied":{},"passes":{},"eligible":{},"changed":{},"protected":{},"took_ms":{}}})"
               "\n",
               given.apply, sum.passes, sum.eligible, sum.changed, sum.protected_by_lease, sum.took.count());
  } else {
    print_reconciled(given, sum);
  }
  return 0;
}

}  // namespace

cli::command reconcile_command() {
  const auto given = std::make_shared<reconcile_options>();
  return {.name = "reconcile",
          .group = "Operate",
          .summary =
              "Retire a publication lane's duplicate and outdated items\n\n"
              "It works in short passes, so the lane stays in use, and never touches a leased item.",
          .examples =
              "headway reconcile            # say what would be retired\n"
              "headway reconcile --apply",
          .options = client::with_api_options(
              given->server,
              {{"--apply", "", "Do it; without this it is a dry run", &given->apply},
               {"--lane", "NAME", "A publication lane (default: publications)", &given->lane},
               {"--max-items", "N", "The most that one pass retires (default: 1000)", &given->max_items},
               {"--json", "", "Print the summary as JSON", &given->json}}),
          .run = [given] { return reconcile_lane(*given); }};
}

}  // namespace headway::commands
