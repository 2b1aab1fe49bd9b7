#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/demo/acts.hpp"
#include "tools/headway/demo/pull_request.hpp"
#include "tools/headway/terminal/fields.hpp"

namespace headway::demo {
namespace {

using terminal::tone;

/// A webhook and its part in the story.
struct burst_event {
  const pull_request* about;
  std::string label;
  http::webhook hook;
  std::string item;
  int arrival = 0;
};

/// What happened on the forge, in its true order.
std::vector<burst_event> write_history(pull_request& busy, pull_request& discussed, pull_request& dropped) {
  std::vector<burst_event> events;
  time_point clock = wall_time() - std::chrono::minutes{10};
  const auto later = [&] { return clock += std::chrono::seconds{20}; };
  const auto push = [&](pull_request& to, int times) {
    for (int i = 0; i < times; ++i) {
      http::webhook hook = to.push(later());
      events.push_back({&to, fmt::format("push {}", to.pushes()), std::move(hook)});
    }
  };
  push(busy, 5);
  push(discussed, 2);
  events.push_back({&discussed, "comment", discussed.comment("/plan staging")});
  push(discussed, 1);
  push(dropped, 2);
  events.push_back({&dropped, "closed", dropped.close(later())});
  return events;
}

void deliver_shuffled(stage& on, std::vector<burst_event>& events) {
  std::vector<burst_event*> order;
  order.reserve(events.size());
  for (burst_event& each : events) order.push_back(&each);
  std::ranges::shuffle(order, std::mt19937{std::random_device{}()});
  for (int arrival = 0; burst_event * each : order) {
    each->item = on.deliver(each->hook)->text_at("/id");
    each->arrival = ++arrival;
  }
}

terminal::cell fate_of(const http::json_view& item, const std::vector<burst_event>& events) {
  const std::string state = item.text_at("/state");
  if (state == "completed") return {"ran", tone::green};
  const auto successor = std::ranges::find(events, item.text_at("/superseded_by"), &burst_event::item);
  if (successor == events.end()) return {state, tone::red};
  return {fmt::format("{} by {}", state, successor->label), tone::faint};
}

void show_fates(stage& on, const std::vector<burst_event>& events, terminal::page& out) {
  std::vector<terminal::row> rows;
  const pull_request* previous = nullptr;
  for (const burst_event& each : events) {
    const client::document item = on.api().get("/v1/items/" + each.item);
    const bool first = std::exchange(previous, each.about) != each.about;
    rows.push_back({" ",
                    {first ? each.about->name() : "", tone::bold},
                    each.label,
                    {terminal::head_of(*item), tone::yellow},
                    std::to_string(each.arrival),
                    fate_of(*item, events)});
  }
  out.table({"", "PULL REQUEST", "EVENT", "HEAD", ">ARRIVED", "OUTCOME"}, rows);
}

}  // namespace

void act_of_bursts(stage& on) {
  pull_request busy{"acme/app", 7, "Add rate limiting"};
  pull_request discussed{"acme/infra", 42, "Move the database to a new subnet"};
  pull_request dropped{"acme/site", 113, "Try a darker theme"};
  std::vector<burst_event> events = write_history(busy, discussed, dropped);
  deliver_shuffled(on, events);
  on.deliver(events.front().hook);

  on.write_script("plan.sh", R"sh(
case $HEADWAY_ACTION in
  created) echo "answering the comment on $HEADWAY_REPOSITORY#$HEADWAY_NUMBER" ;;
  closed) echo "cleaning up after $HEADWAY_REPOSITORY#$HEADWAY_NUMBER" ;;
  *) printf 'planning %s at %.7s\n' "$HEADWAY_REPOSITORY#$HEADWAY_NUMBER" "$HEADWAY_HEAD" ;;
esac
)sh");
  const std::string output = on.run({"work", "--drain", "--", "sh", "plan.sh"});

  terminal::page out;
  out.line({{"1. A burst of pushes becomes one run", tone::bold}});
  out.line();
  out.line(
      {fmt::format("   While the bot is busy, {} signed webhooks arrive in random order, one of them twice.",
                   events.size())});
  out.line({"   Then a worker takes what is still worth doing:"});
  out.line();
  out.line({{"   $ headway work --drain -- sh plan.sh", tone::cyan}});
  out.block(output, "   ", tone::plain);
  out.line();
  show_fates(on, events, out);
  out.line();

  const client::document lane = on.api().get(client::lane_path("webhooks"));
  const auto total = [&](const std::string& name) { return lane->integer_at("/totals/" + name).value_or(0); };
  out.line({{fmt::format("   {} instead of {}", counted(total("completed"), "run"),
                         total("queued") + total("duplicate")),
             tone::green},
            fmt::format(": {} superseded, {} dropped. A comment is never skipped.", total("superseded"),
                        counted(total("duplicate"), "duplicate"))});
  out.line();
  out.print();
}

}  // namespace headway::demo
