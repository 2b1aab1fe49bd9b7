#include "tools/headway/worker/keeper/family.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "store/base/system.hpp"
#include "store/base/text.hpp"

namespace headway::worker {
namespace {

constexpr std::array shells{"sh",   "dash", "bash", "rbash", "ash",  "busybox", "zsh", "ksh",    "ksh93",
                            "mksh", "oksh", "yash", "posh",  "fish", "tcsh",    "csh", "bsd-csh"};

std::filesystem::path link_of(pid_t id, std::string_view name) {
  std::error_code gone;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/{}", id, name), gone);
}

/// Nothing for one that has died. See proc(5) for the fields' numbers.
std::optional<relative> look_at(pid_t id) {
  const std::string stat = read_text(fmt::format("/proc/{}/stat", id)).value_or("");
  // The name is in brackets, and may hold anything.
  const std::size_t name = stat.find('(') + 1;
  const std::size_t after_name = stat.rfind(") ");
  if (after_name == std::string::npos) return std::nullopt;
  std::vector<std::string_view> fields(3);
  for (const auto field : std::views::split(std::string_view{stat}.substr(after_name + 2), ' '))
    fields.emplace_back(field);
  const auto number = [&](std::size_t n) { return whole_number<std::uint64_t>(fields.at(n)).value_or(0); };
  // One whose first thread has ended looks dead while the others go on.
  if (fields.at(3) == "Z" && number(20) <= 1) return std::nullopt;
  return relative{.id = id,
                  .parent = static_cast<pid_t>(number(4)),
                  .session = static_cast<pid_t>(number(6)),
                  .born = number(22),
                  .name = stat.substr(name, after_name - name),
                  .catches_term = (number(34) >> (SIGTERM - 1U) & 1U) != 0};
}

}  // namespace

/// A script has its own name, so it is the program that tells.
bool relative::is_shell() const {
  const std::string program = link_of(id, "exe").filename();
  return std::ranges::count(shells, program.substr(0, program.find_first_of(" ."))) > 0;
}

std::string relative::pipe_at(int number) const {
  const std::string target = link_of(id, fmt::format("fd/{}", number));
  return target.starts_with("pipe:") ? target : "";
}

family family_of(const std::function<bool(const relative&)>& chosen) {
  std::multimap<pid_t, relative> by_parent;
  std::set<pid_t> chosen_ids;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", unreadable})
    if (const auto each = whole_number<pid_t>(entry.path().filename().native()).and_then(look_at)) {
      by_parent.emplace(each->parent, *each);
      if (chosen(*each)) chosen_ids.insert(each->id);
    }

  family found;
  for (const auto& [parent, each] : by_parent)
    if (chosen_ids.contains(each.id) && !chosen_ids.contains(parent)) found.push_back(each);
  for (std::size_t n = 0; n < found.size(); ++n)
    while (auto child = by_parent.extract(found[n].id)) found.push_back(std::move(child.mapped()));
  return found;
}

bool kill_all(const family& living) {
  return std::ranges::count_if(living, [](const relative& each) { return kill(each.id, SIGKILL) == 0; }) > 0;
}

}  // namespace headway::worker
