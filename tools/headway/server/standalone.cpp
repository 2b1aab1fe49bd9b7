#include <utility>

#include "tools/headway/server/open_queue.hpp"
#include "tools/headway/server/role.hpp"

namespace headway::serve {
namespace {

class standalone_role final : public role {
public:
  standalone_role(const premises& given, std::shared_ptr<store::backend> store)
      : node_{given.context,
              given.settings,
              std::move(store),
              given.counted,
              http::nodes_route([] { return store::postgres::roll{}; }),
              [fail = given.fail](const std::string& cause) {
                fail("a commit failed, so nothing more is acknowledged: " + cause);
              }} {}

  void start(const http::address&) override {
    node_.start(
        [this](http::request asked) { return node_.router().respond_with_full_access(std::move(asked)); });
  }

  http::node_role current() const override { return http::node_role::active; }

  result<http::handler> admit(http::port entry, const http::request& head) override {
    return node_.admit(entry, head);
  }

  http::task<> wind_down() override { return node_.wind_down(); }

private:
  node node_;
};

}  // namespace

std::unique_ptr<role> standalone(premises given, std::shared_ptr<store::backend> store) {
  return std::make_unique<standalone_role>(given, std::move(store));
}

}  // namespace headway::serve
