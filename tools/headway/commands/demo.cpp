#include <fmt/core.h>

#include "tools/headway/cli/command.hpp"
#include "tools/headway/demo/acts.hpp"
#include "tools/headway/terminal/page.hpp"

namespace headway::commands {
namespace {

void introduce_demo(const demo::stage& stage) {
  terminal::page out;
  out.line({fmt::format("A real Headway server is running at {}, on a temporary folder.", stage.api_url())});
  out.line();
  out.print();
}

void suggest_next_steps() {
  terminal::page out;
  out.line({{"What next", terminal::tone::bold}});
  out.line();
  out.line({{"   headway demo --keep", terminal::tone::cyan}, "   watch live traffic in the console"});
  out.line({{"   headway init --help", terminal::tone::cyan}, "   check your own pull requests"});
  out.line({{"   headway serve      ", terminal::tone::cyan}, "   take your own webhooks"});
  out.print();
}

void invite_to_console(const demo::stage& stage) {
  terminal::page out;
  out.line({{"5. See it live", terminal::tone::bold}});
  out.line();
  out.line({"   Traffic keeps flowing, with a few failures and retries. Open the console in a browser:"});
  out.line();
  out.line({{fmt::format("   {}/#token={}", stage.api_url(), stage.token()), terminal::tone::cyan}});
  out.line();
  out.line({"   or in another terminal:"});
  out.line();
  out.line({{fmt::format("   HEADWAY_TOKEN={} headway console --api {}", stage.token(), stage.api_url()),
             terminal::tone::cyan}});
  out.line();
  out.line({"   Ctrl-C stops it and removes its data."});
  out.print();
}

int run_demo(bool keep) {
  try {
    demo::stage stage{demo::lanes};
    introduce_demo(stage);
    demo::act_of_bursts(stage);
    demo::act_of_results(stage);
    demo::act_of_turns(stage);
    demo::act_of_on_call(stage);
    if (keep) {
      invite_to_console(stage);
      demo::keep_traffic_flowing(stage);
    }
    suggest_next_steps();
  } catch (const demo::interrupted&) {
    fmt::print("\nThe demo has stopped, and its data is removed.\n");
  }
  return 0;
}

}  // namespace

cli::command demo_command() {
  const auto keep = std::make_shared<bool>();
  return {
      .name = "demo",
      .group = "Start",
      .summary =
          "See Headway at work, with no set-up\n\n"
          "It starts a real server on a temporary folder and free loopback ports, and removes it all again.",
      .examples = "headway demo\nheadway demo --keep",
      .options = {{"--keep", "", "Stay up with traffic flowing, and print the console's link", keep.get()}},
      .run = [keep] { return run_demo(*keep); }};
}

}  // namespace headway::commands
