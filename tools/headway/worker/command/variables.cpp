#include "tools/headway/worker/command/variables.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace headway::worker {
namespace {

/// The last is no secret, but would let a command speak to systemd for us.
constexpr std::array never_inherited{"HEADWAY_TOKEN", "GITHUB_WEBHOOK_SECRET", "NOTIFY_SOCKET"};

constexpr std::array secret_endings{"TOKEN",   "SECRET",     "PASSWORD",   "PASSWD",     "CREDENTIALS",
                                    "API_KEY", "ACCESS_KEY", "SECRET_KEY", "PRIVATE_KEY"};

/// Each becomes `HEADWAY_` and its name in capitals.
constexpr std::array item_fields{"id",
                                 "key",
                                 "role",
                                 "event",
                                 "action",
                                 "repository",
                                 "number",
                                 "head",
                                 "lease_revision",
                                 "claim_generation",
                                 "source",
                                 "delivery_id",
                                 "ref",
                                 "base",
                                 "sender",
                                 "clone_url",
                                 "overtaken",
                                 "last_completed_head",
                                 "subject",
                                 "lane_subject",
                                 "from_item"};

}  // namespace

environment inherited_variables(const own_secrets& secrets) {
  environment variables = current_environment();
  for (const char* name : never_inherited) variables.erase(name);
  for (const std::string& name : secrets.variables) variables.erase(name);
  return variables;
}

secret_mask mask_for(const own_secrets& secrets) {
  secret_mask mask;
  for (const std::string& each : secrets.values) mask.add(each);
  for (const auto& [name, value] : current_environment())
    if (std::ranges::any_of(secret_endings, [&](const char* end) { return boost::iends_with(name, end); }))
      mask.add(value);
  return mask;
}

void describe_item(const http::json_view& item, environment& variables) {
  for (const std::string name : item_fields)
    variables["HEADWAY_" + boost::to_upper_copy(name)] =
        boost::replace_all_copy(item.text_at('/' + name), std::string(1, '\0'), "\uFFFD");
  variables["HEADWAY_ATTEMPT"] = item.text_at("/attempts");
  variables["HEADWAY_UNSEEN"] = item.boolean_at("/unseen") == true ? "true" : "false";
  variables["HEADWAY_FORK"] = item.boolean_at("/fork") == true ? "true" : "false";
}

}  // namespace headway::worker
