#include "tools/headway/terminal/shaping_view.hpp"

#include <ranges>

#include <fmt/format.h>

#include "http/webhooks/receive.hpp"
#include "store/base/overloaded.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/terminal/page.hpp"

namespace headway::terminal {
namespace {

constexpr std::size_t max_shown_fact = 200;

std::string version_text(const item_version& version) {
  return std::visit(overloaded{[](timestamp time) { return format_time(time); },
                               [](std::int64_t number) { return std::to_string(number); }},
                    version);
}

void add_event_facts(page& out, http::event_view& event) {
  std::vector<std::pair<std::string, cell>> pairs;
  pairs.reserve(enumerators<http::fact>.size());
  for (const auto& [which, name] : enumerators<http::fact>)
    pairs.emplace_back(name,
                       start_of(fmt::format("{}", fmt::join(event.values_of(which), ", ")), max_shown_fact));
  out.facts(pairs);
}

/// Such as a tag's, or that of a pull request which was pushed to Gitea's `refs/for/`.
void add_ref_that_is_no_branch(page& out, const std::string& ref) {
  if (!ref.starts_with("refs/") || ref.starts_with("refs/heads/")) return;
  out.line({});
  out.line({fmt::format("It is about {}, which is no branch, so no condition on `branch` holds.", ref)});
}

void add_delivery(page& out, const http::delivery& made) {
  const item_facts& facts = made.facts;
  const auto names = made.matched | std::views::transform(&http::event_rule::name);
  std::vector<std::pair<std::string, cell>> pairs{
      {"lane",
       made.lane.value + (made.ignored ? ": ignored" : "") +
           (made.ignored && made.matched.empty() && !made.ignored_by.empty() ? " by " + made.ignored_by
                                                                             : "")},
      {"rules", names.empty() ? "none matched" : fmt::format("{}", fmt::join(names, ", "))}};
  if (!made.ignored)
    pairs.insert(
        pairs.end(),
        {{"key", made.key ? made.key->value : "none, so it stands alone"},
         {"role",
          std::string{name_of(facts.role)} +
              (facts.lacks ? fmt::format(", since it has no {} that can be read", name_of(*facts.lacks))
                           : "")},
         {"work", facts.work_name()},
         {"version", facts.version.transform(version_text).value_or("none")},
         {"group", facts.group},
         {"lock", facts.lock_lacks.empty()
                      ? facts.lock
                      : fmt::format("none, so it fails: it has no {{{}}}", facts.lock_lacks)},
         {"once", facts.once ? "true" : ""},
         {"priority",
          facts.priority == duration::zero() ? "" : fmt::format("{}s", facts.priority.count() / 1000)}});
  out.line({});
  out.facts(pairs);
}

}  // namespace

void print_shaping(const http::source& from, const http::request& webhook) {
  page out;
  const auto made = http::receive(from, webhook, /*open=*/true, wall_time(),
                                  [&out](http::event_view& event) { add_event_facts(out, event); });
  if (!made) throw cli::failure{printable(made.error().detail)};
  add_ref_that_is_no_branch(out, made->front().facts.ref);
  for (const http::delivery& each : *made) add_delivery(out, each);
  out.print();
}

}  // namespace headway::terminal
