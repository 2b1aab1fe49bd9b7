#include "tools/headway/worker/job/git.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "store/base/text.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t sha1_size = 40;
constexpr std::size_t sha256_size = 64;

/// Git has one exit status for all. What is not known here costs a new mirror at worst.
git_failure::cause_type cause_in(std::string_view errors) {
  const auto says = [errors](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [errors](std::string_view each) { return errors.contains(each); });
  };
  // These quote a file's name, which could imitate any other.
  if (says({"error: invalid path", "File name too long"})) return git_failure::unfit;
  if (says({": No space left on device\n", "Out of diskspace\n", ": Disk quota exceeded\n",
            ": Read-only file system\n"}))
    return git_failure::machine;
  if (says({"not our ref", "unadvertised object", "couldn't find remote ref", "no such remote ref"}))
    return git_failure::missing;
  if (says({"unable to access", "Authentication failed", "could not read Username", "' not found",
            "RPC failed", "early EOF", "remote error", "is this a git repository?", "expected flush"}))
    return git_failure::remote;
  return git_failure::local;
}

}  // namespace

bool is_whole_commit(std::string_view text) {
  return (text.size() == sha1_size || text.size() == sha256_size) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

environment network_variables(const environment& ours) {
  environment kept{{"PATH", "/usr/local/bin:/usr/bin:/bin"}};
  for (const auto& [name, value] : ours)
    if (const std::string folded = lower_case(name); name == "PATH" || folded == "http_proxy" ||
                                                     folded == "https_proxy" || folded == "all_proxy" ||
                                                     folded == "no_proxy")
      kept[name] = value;
  return kept;
}

git::git(const environment& ours, std::stop_token stop)
    : variables_{network_variables(ours)}, stop_{std::move(stop)} {
  // Filters, such as that of LFS, need a setting too. Without `HOME` there are none of a user's.
  variables_.insert({{"LC_ALL", "C"},
                     {"GIT_CONFIG_NOSYSTEM", "1"},
                     {"GIT_ATTR_NOSYSTEM", "1"},
                     {"GIT_TERMINAL_PROMPT", "0"},
                     {"GIT_ALLOW_PROTOCOL", "http:https"}});
  set("core.hooksPath", "/dev/null");
  set("core.quotePath", "false");
  set("gc.autoDetach", "false");
}

git git::with(const git_remote& from) const {
  git allowed = *this;
  allowed.set("http.extraHeader", "Authorization: " + from.authorization);
  // The header would follow a redirect to any host.
  allowed.set("http.followRedirects", "false");
  allowed.set("http.lowSpeedLimit", "1");
  allowed.set("http.lowSpeedTime", "300");
  if (!from.ca_file.empty()) allowed.set("http.sslCAInfo", from.ca_file);
  return allowed;
}

git git::borrowing(const std::filesystem::path& objects) const {
  git borrower = *this;
  // In quotes, a colon does not end the path.
  borrower.variables_["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = fmt::format("{:?}", objects.string());
  return borrower;
}

void git::set(const std::string& name, const std::string& value) {
  variables_[fmt::format("GIT_CONFIG_KEY_{}", settings_)] = name;
  variables_[fmt::format("GIT_CONFIG_VALUE_{}", settings_)] = value;
  variables_["GIT_CONFIG_COUNT"] = std::to_string(++settings_);
}

std::string git::run(std::string_view what, const std::filesystem::path& repository,
                     std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(),
                   {"git", "-C", repository.parent_path(), "--git-dir", repository.filename()});
  tool_result ran;
  try {
    ran = run_tool(std::move(arguments), variables_, stop_);
  } catch (const std::runtime_error& cause) {
    throw git_failure{git_failure::machine, cause.what()};
  }
  if (stop_.stop_requested()) throw git_failure{git_failure::stopped, fmt::format("cannot {} in time", what)};
  // A checkout that cannot read an object leaves its file out, and may still exit with 0.
  const bool complains =
      ran.errors.contains("error: unable to") || ran.errors.contains("error: invalid object");
  if ((ran.status == 0 && !complains) || (ran.status == 1 && ran.errors.empty()))
    return std::move(ran.output);
  throw git_failure{cause_in(ran.errors), fmt::format("cannot {}: {}", what, ran.complaint())};
}

void git::init(const std::filesystem::path& repository, std::string_view commit) const {
  std::vector<std::string> arguments{
      "init", "--quiet",
      "--template=", commit.size() == sha256_size ? "--object-format=sha256" : "--object-format=sha1"};
  if (repository.filename() != ".git") arguments.emplace_back("--bare");
  run("make a repository", repository, std::move(arguments));
}

}  // namespace headway::worker
