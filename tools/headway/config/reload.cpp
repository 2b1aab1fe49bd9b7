#include "tools/headway/config/reload.hpp"

#include <set>

namespace headway::config {
namespace {

/// A table that comes or goes stands for all that is in it.
std::vector<std::string> differences(const settings& before, const settings& after) {
  std::set<std::string> paths;
  for (const auto& [one, other] : {std::pair{&before, &after}, {&after, &before}})
    for (const auto& [path, digest] : one->digests)
      if (!other->digests.contains(path) || other->digests.at(path) != digest) paths.insert(path);
  std::vector<std::string> out;
  for (const std::string& path : paths) {
    std::size_t dot = path.find('.');
    while (dot != std::string::npos && !paths.contains(path.substr(0, dot))) dot = path.find('.', dot + 1);
    if (dot == std::string::npos) out.push_back(path);
  }
  return out;
}

void add_missing(std::vector<std::string>& to, const std::vector<std::string>& from) {
  std::set<std::string> all{to.begin(), to.end()};
  all.insert(from.begin(), from.end());
  to.assign(all.begin(), all.end());
}

}  // namespace

reloaded reload(const flags& given, const settings& running) {
  reloaded out;
  out.next = load(given, [&](settings& loaded) {
    const auto keep = [&](const std::string& name, auto settings::* setting) {
      if (std::exchange(loaded.*setting, running.*setting) != running.*setting)
        out.needs_restart.push_back(name);
      loaded.digests.erase(name);
      if (running.digests.contains(name)) loaded.digests[name] = running.digests.at(name);
    };
    keep("listen", &settings::listen);
    keep("api_listen", &settings::api_listen);
    keep("advertise", &settings::advertise);
    keep("data", &settings::data);
    keep("store", &settings::store);
    keep("max_store", &settings::max_store);
  });
  keep_secrets(out.next);
  // A secret that the file no longer names is still in our environment, and may still be good elsewhere.
  add_missing(out.next.secrets.variables, running.secrets.variables);
  add_missing(out.next.secrets.values, running.secrets.values);
  out.changed = differences(running, out.next);
  return out;
}

}  // namespace headway::config
