// The relay's judgements, with stand-ins for the nodes.
#include "http/cluster/relay.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>
#include <catch2/catch.hpp>

#include "http/api/routes.hpp"
#include "http/wire/server.hpp"

namespace headway::test {
namespace {

std::vector<http::route> api_routes() {
  std::vector<http::route> routes;
  for (const auto add :
       {http::add_enqueue_routes, http::add_work_routes, http::add_item_routes, http::add_bulk_routes})
    add(routes);
  return routes;
}

using http::port;

struct one_relay {
  duration max_hold{500};
  boost::asio::io_context context;
  http::relay front{context.get_executor(),
                    {.node_id = "self", .sources = {{.secrets = {"s"}}}, .max_hold = max_hold}};
  bool certain = true;
  std::vector<http::request> seen;

  /// Makes this node active. `status_now` answers each request that reaches it.
  void serve(const std::function<int()>& status_now) {
    front.follow({1, "self", "", false}, http::relay::clock::time_point::max());
    front.serve_with(std::make_shared<http::local_node>(
        http::local_node{.admit =
                             [this, status_now](port, const http::request& head) {
                               seen.push_back(head);
                               return http::answer_with({status_now()});
                             },
                         .certain = [this] { return certain; }}));
  }

  int status_for(port entry, http::request message) {
    auto answer = co_spawn(context, front.respond(entry, std::move(message)), boost::asio::use_future);
    context.restart();
    while (answer.wait_for(duration{}) != std::future_status::ready) context.run_one();
    return answer.get().status;
  }
};

const http::request github_hook{
    "POST",
    "/hooks/github",
    {{"X-GitHub-Event", "star"},
     {"X-GitHub-Delivery", "d1"},
     {"X-Hub-Signature-256", "sha256=143ca8d517ba1b181025d732b1cf275d90104fca57bb02a565542978aa18c4b6"}},
    "{}"};
const http::request anonymous_item{"POST", "/v1/lanes/a/items", {}, R"({"payload": 1})"};

}  // namespace

TEST_CASE("only what is known again when it comes twice is repeatable") {
  const auto [target, body, expected] = GENERATE(table<std::string, std::string, bool>({
      {"/v1/lanes/a/items", R"({"delivery_id": "d"})", true},
      {"/v1/lanes/a/items", R"({"delivery_id": ""})", false},
      {"/v1/lanes/a/items", R"({"payload": {"delivery_id": "d"}})", false},
      {"/v1/lanes/a/publications", R"({"delivery_id": "d"})", true},
      {"/v1/lanes/a/claim", R"({"claim_id": "c"})", true},
      {"/v1/lanes/a/claim", "", false},
      {"/v1/lanes/a/leases/t/finish", "{}", true},
      {"/v1/lanes/finish/retry?x=/finish", "{}", false},
      {"/v1/items/4/retry", "{}", false},
  }));
  CAPTURE(target, body);
  CHECK(is_repeatable(port::api, {"POST", target, {}, body}, {.routes = api_routes()}) == expected);
}

TEST_CASE("a webhook is repeatable only if it is signed and has a delivery id") {
  const std::vector<http::source> sources{{.name = "lab", .provider = "gitlab", .secrets = {"s"}}};
  http::request hook{"POST", "/hooks/lab", {{"X-Gitlab-Token", "s"}, {"X-Gitlab-Event", "Push Hook"}}, "{}"};
  CHECK_FALSE(is_repeatable(port::hooks, hook, {.sources = sources}));
  hook.headers.emplace_back("Idempotency-Key", "d1");
  CHECK(is_repeatable(port::hooks, hook, {.sources = sources}));
  hook.headers.front().second = "forged";
  CHECK_FALSE(is_repeatable(port::hooks, hook, {.sources = sources}));
}

TEST_CASE("an interrupted request is repeated only if that is harmless") {
  one_relay on{.max_hold = std::chrono::seconds{30}};
  on.serve([&] { return on.seen.size() == 1 ? 503 : 202; });
  CHECK(on.status_for(port::api, anonymous_item) == 503);
  CHECK(on.seen.size() == 1);
  on.seen.clear();
  CHECK(on.status_for(port::hooks, github_hook) == 202);
  CHECK(http::find_header(on.seen.at(1).headers, "Headway-Repeated"));
}

TEST_CASE_METHOD(one_relay, "a claim that runs out during a request voids any answer but a commit's") {
  const int status = GENERATE(200, 409, 202);
  serve([&] {
    certain = false;
    return status;
  });
  CHECK(status_for(port::api, anonymous_item) == (status == 202 ? 202 : 503));
  CHECK(status_for(port::api, anonymous_item) == 503);
  CHECK(seen.size() == 1);
}

TEST_CASE_METHOD(one_relay, "a request that was passed on is never passed on again") {
  int arrivals = 0;
  const http::server api{context, {}, http::admit_all([&](http::request asked) {
                           ++arrivals;
                           return front.respond(port::api, std::move(asked));
                         })};
  // The active node advertises this one's address by mistake, and there is no hope of better news.
  front.follow({1, "other", "http://" + to_string(api.bound()), false}, {});
  CHECK(status_for(port::hooks, github_hook) == 503);
  CHECK(arrivals == 1);
}

}  // namespace headway::test
