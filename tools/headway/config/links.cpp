// Whether the lanes, sources and tokens fit together.
#include <map>
#include <set>

#include <fmt/core.h>

#include "http/forges/provider.hpp"
#include "tools/headway/config/steps.hpp"
#include "tools/headway/config/suggest.hpp"

namespace headway::config {
namespace {

class link_checker {
public:
  link_checker(const settings_file& file, const settings& loaded) : file_{file}, loaded_{loaded} {
    for (const lane_settings& each : loaded.lanes) lanes_[each.policy.name] = &each;
  }

  void check(const lane_settings& lane) const {
    if (const std::string path = lane.table() + ".publish_to";
        lane.command && file_.has(path) &&
        lane_at(path, {lane.command->publish_to}).policy.kind != lane_kind::publication)
      file_.fail(path, R"(must name a lane with kind = "publication")");
    if (!lane.policy.notices_to) return;
    const std::string path = lane.table() + ".outcomes";
    const lane_settings& to = lane_at(path, *lane.policy.notices_to);
    if (to.policy.kind != lane_kind::coalescing) file_.fail(path, "must name a coalescing lane");
    if (to.job) file_.fail(path, "names a job, which runs only webhooks; name a lane with a command");
  }

  /// Requires that every lane has been checked.
  void check_for_cycles() const {
    std::map<lane_name, const lane_settings*> reached_from;
    for (const lane_settings& start : loaded_.lanes) {
      std::optional<lane_name> next = start.policy.name;
      while (next && reached_from.try_emplace(*next, &start).second)
        next = lanes_.at(*next)->policy.notices_to;
      if (next && reached_from.at(*next) == &start)
        file_.fail("lanes." + next->value + ".outcomes", "leads back to this lane, so they would never end");
    }
  }

  void check(const http::source& from) const {
    check_fed(from, "sources." + from.name, from.lanes);
    for (std::size_t n = 0; n < from.routes.size(); ++n)
      check_fed(from, fmt::format("sources.{}.routes[{}]", from.name, n), from.routes[n].lanes);
  }

  void check(const http::token& granted) const {
    for (const lane_name& name : granted.lanes.value_or(std::vector<lane_name>{}))
      lane_at("tokens." + granted.name + ".lanes", name);
  }

private:
  void check_fed(const http::source& from, const std::string& table,
                 const std::vector<lane_name>& names) const {
    const std::string path = table + (file_.has(table + ".lanes") ? ".lanes" : ".lane");
    if (names.empty()) file_.fail(path, "is missing");
    std::set<lane_name> seen;
    for (const lane_name& name : names) {
      const lane_settings& lane = lane_at(path, name);
      if (lane.policy.kind != lane_kind::coalescing)
        file_.fail(path, fmt::format("needs a coalescing lane, and {} is a publication lane", name.value));
      if (lane.job && !from.api)
        file_.fail(path,
                   fmt::format("names a job, which needs credentials under [sources.{}.api]", from.name));
      if (!seen.insert(name).second) file_.fail(path, fmt::format("lists {} twice", name.value));
      if (lane.forward) check_bot_secret(from, name, lane.forward->secret);
    }
  }

  void check_bot_secret(const http::source& from, const lane_name& lane, const std::string& secret) const {
    const auto fault_in = http::provider_named(from.provider).secret_fault;
    if (!secret.empty() && fault_in != nullptr && (fault_in(secret) || secret.starts_with("whpk_")))
      file_.fail("lanes." + lane.value + ".forward.secret",
                 fmt::format("must be whsec_ followed by base64, to sign for sources.{}", from.name));
  }

  /// The lane that the setting at this path names.
  const lane_settings& lane_at(const std::string& path, const lane_name& name) const {
    if (const auto found = lanes_.find(name); found != lanes_.end()) return *found->second;
    std::vector<std::string> names;
    names.reserve(loaded_.lanes.size());
    for (const lane_settings& each : loaded_.lanes) names.push_back(each.policy.name.value);
    file_.fail(path, fmt::format("needs the lane {0}, and there is no [lanes.{0}]; {1}", name.value,
                                 suggest(name.value, names)));
  }

  const settings_file& file_;
  const settings& loaded_;
  std::map<lane_name, const lane_settings*> lanes_;
};

}  // namespace

void check_links(const settings_file& file, const settings& loaded) {
  const link_checker links{file, loaded};
  for (const lane_settings& each : loaded.lanes) links.check(each);
  links.check_for_cycles();
  for (const http::source& each : loaded.sources) links.check(each);
  for (const http::token& each : loaded.tokens) links.check(each);
}

}  // namespace headway::config
