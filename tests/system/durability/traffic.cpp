#include "tests/system/durability/traffic.hpp"

#include <thread>

#include <fmt/core.h>

#include "tests/system/durability/steps.hpp"

namespace headway::test {
namespace {

constexpr int senders = 4;
constexpr int pull_requests = 12;

std::jthread repeat(std::function<void()> request) {
  return std::jthread{[request = std::move(request)](const std::stop_token& stop) {
    try {
      while (!stop.stop_requested()) request();
    } catch (const std::runtime_error&) {
      return;  // No reply came, so the server is dead.
    }
  }};
}

}  // namespace

void traffic::run(const std::function<void()>& meanwhile) {
  std::vector<std::jthread> clients;
  clients.reserve(senders + workers_.size());
  for (int n = 0; n < senders; ++n)
    clients.push_back(repeat([this, luck = std::mt19937{++seed_}]() mutable { send(luck); }));
  for (worker& each : workers_) clients.push_back(repeat([this, &each] { work(each, 20); }));
  meanwhile();
  for (std::jthread& each : clients) each.request_stop();
}

void traffic::send(std::mt19937& luck) {
  const int n = ++sent_;
  const auto number = static_cast<int>(1 + luck() % pull_requests);
  std::string body;
  reply answer;
  if (const auto kind = luck() % 4; kind == 0) {
    body = fmt::format(R"({{"run":{}}})", n);
    answer = publish(on_, number, n, n);
  } else if (kind == 1) {
    // From a part of a page to several pages.
    body = noise(luck() % 20'000, luck);
    answer = enqueue(on_, body);
  } else {
    body = pull_request{.head = std::to_string(n), .second = n, .number = number}.json();
    answer = on_.hook(body);
  }
  const std::scoped_lock lock{books_};
  expect(answer.status == 202, "a delivery is accepted, but: " + answer.body);
  const std::string id = answer.text("/id");
  expect(bodies_.emplace(id, std::move(body)).second, "no other item has had the id " + id);
  unaudited_.insert(id);
  ++acknowledged_;
}

bool traffic::work(worker& as, int wait_ms) {
  if (!as.holds) {
    const reply claimed = on_.post(
        fmt::format("/v1/lanes/{}/claim", as.lane),
        fmt::format(R"({{"worker":"{}","claim_id":"{}","max_items":3,"lease_ms":3600000,"wait_ms":{}}})",
                    &as - workers_.data(), as.claims, wait_ms));
    ++as.claims;
    expect(claimed.status == 200, "a claim is answered, but: " + claimed.body);
    if (claimed.text("/items/0").empty()) return false;
    as.holds = claimed;
  }
  const reply reported = finish(on_, *as.holds);
  const std::scoped_lock lock{books_};
  expect(reported.status == 200, "a lease holds until its report, but: " + reported.body);
  for (int n = 0; !as.holds->text(fmt::format("/items/{}/id", n)).empty(); ++n) {
    const std::string id = as.holds->text(fmt::format("/items/{}/id", n));
    expect(completed_.insert(id).second, fmt::format("item {} is not handed out after it is completed", id));
    unaudited_.insert(id);
  }
  as.holds.reset();
  return true;
}

void traffic::audit_item(const std::string& id, bool drained) {
  const reply found = on_.item(id);
  const std::string state = found.text("/state");
  expect(found.status == 200, fmt::format("item {} is there, but: {}", id, found.body));
  if (const auto body = bodies_.find(id); body != bodies_.end())
    expect(on_.get("/v1/items/" + id + "/body").body == body->second,
           fmt::format("item {} has its body", id));
  if (completed_.contains(id))
    expect(state == "completed", fmt::format("item {} stays completed", id));
  else if (drained)
    expect(state == "superseded" && on_.item(found.text("/superseded_by")).text("/key") == found.text("/key"),
           fmt::format("item {} is handed out or has a successor, but: {}", id, found.body));
}

void traffic::audit() {
  for (const std::string& id : std::exchange(unaudited_, {})) audit_item(id, false);
}

void traffic::drain_and_audit() {
  for (bool busy = true; busy && broken_.empty();) {
    busy = false;
    for (worker& each : workers_) busy = work(each, 0) || busy;
  }
  for (const auto& [id, body] : bodies_) audit_item(id, true);
  std::int64_t counted = 0;
  for (const char* lane : {"/v1/lanes/webhooks", "/v1/lanes/publications"})
    counted += on_.get(lane).number("/totals/completed");
  expect(counted == std::ssize(completed_), "the totals count each completed item once");
}

void traffic::expect(bool holds, const std::string& promise) {
  const std::scoped_lock lock{books_};
  if (!holds) broken_.push_back(promise);
}

}  // namespace headway::test
