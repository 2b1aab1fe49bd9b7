#include "http/api/router.hpp"

#include <ranges>
#include <utility>

#include <boost/url/parse.hpp>
#include <fmt/format.h>

#include "http/wire/problem.hpp"

namespace headway::http {
namespace {

bool fits(std::string_view pattern, const std::vector<std::string>& segments, text_map& values) {
  values.clear();
  auto next = segments.begin();
  for (const auto part : std::views::split(pattern.substr(1), '/')) {
    const std::string_view expected{part.begin(), part.end()};
    if (next == segments.end()) return false;
    if (expected.starts_with('{'))
      values.emplace(expected.substr(1, expected.size() - 2), *next);
    else if (expected != *next)
      return false;
    ++next;
  }
  return next == segments.end();
}

}  // namespace

router::router(const service& api, access_rules access, std::vector<route> routes)
    : api_{api}, access_{std::move(access)}, routes_{std::move(routes)} {}

result<router::destination> router::resolve(const request& head, result<const token*> caller) const {
  if (!caller) return std::unexpected{std::move(caller.error())};
  const auto url = boost::urls::parse_origin_form(head.target);
  if (!url)
    return refuse(refusal_code::invalid_request, "the path or the query is not percent-encoded; a # is %23");
  const std::vector<std::string> segments{url->segments().begin(), url->segments().end()};

  destination found{.caller = *caller};
  std::vector<std::string_view> other_methods;
  for (auto each = routes_.begin(); each != routes_.end() && !found.to; ++each) {
    if (!fits(each->pattern, segments, found.path)) continue;
    if (each->method == head.method) found.to = &*each;
    other_methods.push_back(each->method);
  }
  if (other_methods.empty())
    return refuse(refusal_code::not_found, head.target.starts_with("/hooks/")
                                               ? "webhooks go to the webhook port; this is the API port"
                                               : "there is no such route");
  if (!found.to)
    return refuse(refusal_code::method_not_allowed,
                  fmt::format("this route takes {}", fmt::join(other_methods, " or ")));
  if (!found.caller->has(found.to->needs))
    return refuse(refusal_code::forbidden, fmt::format("the token {} lacks the scope {}", found.caller->name,
                                                       name_of(found.to->needs)));

  if (const auto lane = found.path.find("lane"); lane != found.path.end()) {
    auto admitted = admit_to_lane(api_.queue(), *found.caller, {lane->second});
    if (!admitted) return std::unexpected{std::move(admitted.error())};
    found.lane = *admitted;
  }
  for (const auto& each : url->params())
    if (!each.key.empty()) found.query[each.key] = each.value;
  return found;
}

result<void> router::admit(const request& head) const {
  result<destination> found = resolve(head, access_.identify(head.headers));
  if (!found) return std::unexpected{std::move(found.error())};
  return {};
}

task<response> router::respond(request message) const {
  result<destination> found = resolve(message, access_.identify(message.headers));
  return run(std::move(found), std::move(message));
}

task<response> router::respond_with_full_access(request message) const {
  result<destination> found = resolve(message, &full_access());
  return run(std::move(found), std::move(message));
}

task<response> router::run(result<destination> found, request message) const {
  if (!found) co_return problem(found.error());
  call asked{api_,       *found->caller, std::move(message), std::move(found->path), std::move(found->query),
             found->lane};
  try {
    co_return co_await found->to->run(asked);
  } catch (const refused& thrown) {
    co_return problem(thrown.why);
  }
}

}  // namespace headway::http
