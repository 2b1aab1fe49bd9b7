#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/demo/acts.hpp"
#include "tools/headway/demo/pull_request.hpp"
#include "tools/headway/terminal/fields.hpp"

namespace headway::demo {
namespace {

using terminal::tone;

/// A finished review of one push, with the tuple that its claim issued.
struct review {
  const pull_request* of;
  int push;
  std::string lease_revision;
  std::string claim_generation;
  int runs = 0;
};

review push_and_review(stage& on, pull_request& request) {
  on.deliver(request.push(wall_time()));
  const client::document claim =
      on.api().post(client::lane_path("webhooks", "/claim"), R"({"worker": "ci"})");
  on.api().post(client::lane_path("webhooks", "/leases/" + claim->text_at("/lease") + "/finish"),
                R"({"outcome": "completed"})");
  return {&request, request.pushes(), claim->text_at("/items/0/lease_revision"),
          claim->text_at("/items/0/claim_generation")};
}

/// Enqueues the result as a CI job would, and returns its line of the table.
terminal::row send_result(stage& on, review& done, const char* circumstance) {
  const std::string attempt = std::to_string(++done.runs);
  const std::string text =
      fmt::format("{}: review of push {}, from CI attempt {}", done.of->name(), done.push, attempt);
  const client::document reply{
      {.body = on.run({"publish", "--json", "--text", "--repository", done.of->repository(), "--number",
                       std::to_string(done.of->number()), "--lease-revision", done.lease_revision,
                       "--claim-generation", done.claim_generation, "--run-attempt", attempt},
                      text)}};
  const std::string status = reply->text_at("/status");
  return {" ",
          {done.of->name(), tone::bold},
          fmt::format("push {}", done.push),
          circumstance,
          {status, status == "queued" ? tone::green : tone::faint}};
}

}  // namespace

void act_of_results(stage& on) {
  pull_request flaky{"acme/app", 8, "Cache the price list"};
  pull_request hurried{"acme/app", 9, "Fix the export's time zone"};
  review only = push_and_review(on, flaky);
  review slow = push_and_review(on, hurried);
  review fast = push_and_review(on, hurried);

  std::vector<terminal::row> rows;
  rows.push_back(send_result(on, only, "on time"));
  rows.push_back(send_result(on, only, "again, as CI is re-run"));
  rows.push_back(send_result(on, fast, "on time"));
  rows.push_back(send_result(on, slow, "late, after that of push 2"));

  on.write_script("comment.sh", "echo \"commenting on $(tr -d '\"')\"\n");
  const std::vector<std::string> publisher{"work", "--lane", "publications", "--drain",
                                           "--",   "sh",     "comment.sh"};
  const std::string output = on.run(publisher);
  const terminal::row encore = send_result(on, only, "");
  const std::string more_output = on.run(publisher);

  terminal::page out;
  out.line({{"2. A result is published once", tone::bold}});
  out.line();
  out.line({"   Reviews run in CI, where jobs are repeated and overtake each other. Each ends with"});
  out.line({"   `headway publish`, and one worker posts the comments:"});
  out.line();
  out.table({"", "PULL REQUEST", "REVIEW OF", "ARRIVES", "ANSWER"}, rows);
  out.line();
  out.line({{"   $ headway work --lane publications --drain -- sh comment.sh", tone::cyan}});
  out.block(output + more_output, "   ", tone::plain);
  out.line();
  out.line({fmt::format("   Even after that, a third CI attempt for {} is {}.", flaky.name(),
                        encore.back().text)});

  const client::document lane = on.api().get(client::lane_path("publications"));
  const auto total = [&](const std::string& name) { return lane->integer_at("/totals/" + name).value_or(0); };
  out.line({{fmt::format("   {} instead of {}", counted(total("completed"), "comment"),
                         only.runs + slow.runs + fast.runs),
             tone::green},
            fmt::format(": {} deduplicated, {} superseded.", total("deduplicated"), total("superseded"))});
  out.line();
  out.print();
}

}  // namespace headway::demo
