#include "tools/headway/demo/pull_request.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "http/base/crypto.hpp"
#include "store/base/text.hpp"

namespace headway::demo {

pull_request::pull_request(std::string repository, std::int64_t number, std::string title)
    : repository_{std::move(repository)}, number_{number}, title_{std::move(title)} {}

std::string pull_request::name() const {
  return fmt::format("{}#{}", repository_, number_);
}

std::string pull_request::head(int nth) const {
  return to_hex(http::sha256(fmt::format("{} {}", name(), nth))).substr(0, 40);
}

http::webhook pull_request::push(time_point when) {
  return event(++pushes_ == 1 ? "opened" : "synchronize", when);
}

http::webhook pull_request::close(time_point when) {
  return event("closed", when);
}

http::webhook pull_request::event(const char* action, time_point when) {
  updated_at_ =
      std::chrono::floor<std::chrono::seconds>(std::max(when, updated_at_ + std::chrono::seconds{1}));
  boost::json::object payload{{"action", action}, {"number", number_}};
  if (payload["action"] == "synchronize") {
    payload["before"] = head(pushes_ - 1);
    payload["after"] = head(pushes_);
  }
  payload["pull_request"] = {{"number", number_},
                             {"title", title_},
                             {"state", payload.at("action") == "closed" ? "closed" : "open"},
                             {"head", boost::json::object{{"sha", head(pushes_)}}},
                             {"updated_at", format_time(updated_at_)}};
  payload["repository"] = boost::json::object{{"full_name", repository_}};
  return {"pull_request", http::uuid_of(random_hex(16)), serialize(payload)};
}

http::webhook pull_request::comment(const std::string& text) const {
  boost::json::object payload;
  payload["action"] = "created";
  payload["issue"] = {{"number", number_}, {"title", title_}};
  payload["comment"] = boost::json::object{{"body", text}};
  payload["repository"] = boost::json::object{{"full_name", repository_}};
  return {"issue_comment", http::uuid_of(random_hex(16)), serialize(payload)};
}

}  // namespace headway::demo
