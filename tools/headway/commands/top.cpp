#include <algorithm>
#include <array>
#include <memory>

#include <fmt/core.h>

#include "tools/headway/client/blocking.hpp"
#include "tools/headway/terminal/screen.hpp"
#include "tools/headway/terminal/views.hpp"

namespace headway::commands {
namespace {

/// Each is chosen by its first letter.
constexpr std::array<std::string_view, 5> top_orders{"mailbox", "handled", "restarts", "idle", "key"};
constexpr duration top_timeout = std::chrono::seconds{5};

terminal::page top_frame(client::blocking& api, const std::string& url, std::string_view order) {
  using terminal::tone;
  terminal::page out;
  out.line(
      {{"Headway", tone::bold}, fmt::format(" at {}, {}Z", url, format_time(wall_time()).substr(11, 8))});
  out.line({{fmt::format("Sorted by {}. Keys: [m]ailbox [h]andled [r]estarts [i]dle [k]ey [q]uit", order),
             tone::faint}});
  out.line();
  try {
    terminal::draw_lanes(out, *api.get("/v1/lanes"));
    out.line();
    const std::string limit = std::to_string(std::min<std::size_t>(terminal::screen::height(), 1000));
    terminal::draw_actors(out, *api.get("/v1/actors" + client::query({{"sort", order}, {"limit", limit}})));
  } catch (const client::error& error) {
    if (!error.transient()) throw;
    out.block(error.what(), "", tone::red);
  }
  return out;
}

void run_top(const client::endpoint& server, duration interval) {
  client::blocking api{server, top_timeout};
  const terminal::screen screen;
  std::string_view order = top_orders.front();
  for (char key = 0; key != terminal::screen::quit; key = screen.key(interval)) {
    for (const std::string_view each : top_orders)
      if (each.front() == key) order = each;
    screen.draw(top_frame(api, server.url, order));
  }
}

}  // namespace

cli::command top_command() {
  struct arguments {
    client::flags where;
    std::optional<duration> interval;
  };
  const auto given = std::make_shared<arguments>();
  return {.name = "top",
          .group = "Inspect",
          .summary = "Watch the lanes and the busiest actors, live.",
          .examples = "headway top --interval 5s",
          .options = client::with_api_options(
              given->where, {{"--interval", "DURATION", "Between readings, from 100ms to 1h. Default 1s.",
                              &given->interval}}),
          .run = [given] {
            const duration interval = given->interval.value_or(std::chrono::seconds{1});
            if (interval < duration{100} || interval > std::chrono::hours{1})
              throw cli::usage_error{"--interval must be from 100ms to 1h"};
            run_top(client::find_endpoint(given->where), interval);
            return 0;
          }};
}

}  // namespace headway::commands
