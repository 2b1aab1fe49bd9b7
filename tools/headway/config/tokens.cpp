#include <algorithm>

#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/config/secrets.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

void add_tokens(const section& table, std::string_view key, const std::vector<std::string>& secrets,
                http::token granted, settings& loaded) {
  for (const std::string& secret : secrets) {
    if (has_control_character(secret) || secret.starts_with(' ') || secret.ends_with(' '))
      table.fail(key,
                 "has a line break, a control character or a space at an end, which a header cannot carry");
    if (const auto twin = std::ranges::find(loaded.tokens, secret, &http::token::secret);
        twin != loaded.tokens.end())
      table.fail(key, fmt::format("is also the secret of {}; each token needs its own", twin->name));
    granted.secret = secret;
    loaded.tokens.push_back(granted);
  }
}

}  // namespace

void read_api_token(section& top, settings& loaded) {
  add_tokens(top, admin_token_name, read_secrets(top, admin_token_name, loaded),
             {.name = std::string{admin_token_name}, .scopes = {http::scope::admin}}, loaded);
}

void read_token(section& table, settings& loaded) {
  if (table.name() == admin_token_name) table.fail("", "has the name of the top-level token; choose another");
  http::token granted{.name = table.name()};
  const auto secrets = read_secrets(table, "secret", loaded);
  for (const std::string& name : table.texts("scopes").value_or(std::vector<std::string>{"enqueue", "work"}))
    granted.scopes.push_back(table.named<http::scope>("scopes", name));
  if (const auto lanes = table.texts("lanes")) {
    if (lanes->empty()) table.fail("lanes", "is an empty list; leave it out for all lanes");
    granted.lanes.emplace();
    for (const std::string& name : *lanes) granted.lanes->push_back({name});
  }
  table.finish({"secret"});
  if (granted.scopes.empty()) table.fail("scopes", "is an empty list, so the token could do nothing");
  add_tokens(table, "secret", secrets, std::move(granted), loaded);
}

}  // namespace headway::config
