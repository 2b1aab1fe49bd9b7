#include "http/api/access.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "http/base/crypto.hpp"
#include "http/wire/admission.hpp"
#include "http/wire/message.hpp"
#include "store/base/text.hpp"

namespace headway::http {

result<void> token::require(scope needed) const {
  if (std::ranges::any_of(scopes, [&](scope held) { return held == needed || held == scope::admin; }))
    return {};
  return refuse(refusal_code::forbidden,
                fmt::format("the token {} lacks the scope {}", name, name_of(needed)));
}

bool token::reaches(const lane_name& lane) const {
  return !lanes || std::ranges::find(*lanes, lane) != lanes->end();
}

result<const token*> access_rules::identify(const header_list& headers) const {
  if (open) {
    if (auto local = check_local(headers); !local) return std::unexpected{std::move(local.error())};
    return &full_access();
  }

  constexpr std::string_view scheme = "bearer ";
  std::string_view given = find_header(headers, "Authorization").value_or("");
  if (lower_case(given.substr(0, scheme.size())) != scheme)
    return refuse(refusal_code::unauthorized, "no token was given; send Authorization: Bearer TOKEN");
  given.remove_prefix(std::min(given.find_first_not_of(' ', scheme.size()), given.size()));

  const token* found = nullptr;
  for (const token& each : tokens)
    if (same_secret(given, each.secret)) found = &each;
  if (!found) return refuse(refusal_code::unauthorized, "the token is not one of this server's");
  return found;
}

result<token> access_rules::admit(const header_list& headers, scope needed) const {
  const result<const token*> caller = identify(headers);
  if (!caller) return std::unexpected{caller.error()};
  if (auto allowed = (*caller)->require(needed); !allowed) return std::unexpected{std::move(allowed.error())};
  return **caller;
}

const token& full_access() {
  static const token all{.name = "local", .scopes = {scope::admin}};
  return all;
}

}  // namespace headway::http
