#include "tools/headway/worker/job/sandbox.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>
#include <unistd.h>

#include "store/base/system.hpp"
#include "tools/headway/worker/job/private_files.hpp"

namespace headway::worker {
namespace {

using std::filesystem::path;

constexpr std::array system_folders{"/usr", "/etc",   "/opt",   "/bin",    "/sbin",
                                    "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"};

bool lies_in(const path& inner, const path& outer) {
  return std::ranges::mismatch(inner, outer).in2 == outer.end();
}

bool is_of_the_system(const path& each) {
  return std::ranges::any_of(system_folders, [&each](const char* folder) { return lies_in(each, folder); });
}

/// Empty if there is no such file.
path real_path(const path& given) {
  std::error_code missing;
  return canonical(given, missing);
}

/// Where the links from `resolv.conf` leave the system's folders, if they do.
path resolver_elsewhere() {
  path at = "/etc/resolv.conf";
  if (real_path(at).empty()) return {};
  while (is_of_the_system(at) && is_symlink(at))
    at = (real_path(at.parent_path()) / read_symlink(at)).lexically_normal();
  return is_of_the_system(at) ? path{} : at;
}

/// A home that lies among the system's folders, as in `/opt/bot`. A system account may have `/usr/sbin` for
/// one.
path home_in_sight() {
  const path home = real_path(environment_variable("HOME").value_or(""));
  const bool has_programs = home.filename() == "bin" || home.filename() == "sbin";
  return is_of_the_system(home.parent_path()) && !has_programs ? home : path{};
}

}  // namespace

std::optional<std::string> sandbox_fault() {
  return sandbox{{}, {}, {}}.fault();
}

sandbox::paths sandbox::usual_system_folders() {
  return {system_folders.begin(), system_folders.end()};
}

sandbox::sandbox(const paths& readable, const paths& writable, paths hidden, paths system)
    : hidden_{std::move(hidden)}, system_{std::move(system)} {
  hidden_.emplace_back("/etc/headway");
  for (const path& folder : system_)
    if (is_symlink(folder) && is_of_the_system(real_path(folder)))
      shown_.push_back({folder, "--symlink", read_symlink(folder)});
    else if (exists(folder))
      shown_.push_back({folder, "--ro-bind", real_path(folder)});
  if (const path home = home_in_sight(); !home.empty()) shown_.push_back({home, "--tmpfs"});
  for (const path& each : readable) show(each, "--ro-bind");
  for (const path& each : writable) show(each, "--bind");
}

void sandbox::show(const path& given, const std::string& option) {
  const auto refuse = [&given](std::string_view why) {
    throw std::runtime_error{fmt::format("cannot show {} to a run: {}", given.string(), why)};
  };
  const path real = real_path(given);
  if (real.empty()) refuse("there is no such file or folder");
  if (real == "/" || lies_in(real, "/proc"))
    refuse("that would leave nothing of the sandbox; set sandbox = false");
  // Scripts may well be kept beside the configuration.
  for (const path& each : hidden_)
    if (const path own = real_path(each);
        own == real || (!own.empty() && each != hidden_.back() && lies_in(real, own)))
      refuse("it is one of Headway's own");
  shown_.push_back({real, option, real});
  if (given != real && !is_of_the_system(given)) shown_.push_back({given, option, real});
}

/// The mount through which a run sees a place, if any.
const sandbox::mount* sandbox::topmost(const std::vector<mount>& all, const path& at) {
  const mount* top = nullptr;
  for (const mount& each : all)
    if (lies_in(at, each.at) && (top == nullptr || lies_in(each.at, top->at))) top = &each;
  return top;
}

sandbox::mount sandbox::cover(const path& at, const path& real) {
  return is_directory(real) ? mount{at, "--tmpfs"} : mount{at, "--ro-bind", "/dev/null"};
}

/// Returns where it has covered a file that is no folder.
sandbox::paths sandbox::cover_own_files(std::vector<mount>& all) const {
  paths files;
  paths own(hidden_.size());
  std::ranges::transform(hidden_, own.begin(), real_path);
  std::erase(own, path{});
  for (const path& each : own)
    for (const mount& open : shown_) {
      if (!open.option.ends_with("bind") || !lies_in(each, open.from)) continue;
      const auto covers_it = [&](const path& outer) {
        return outer != each && lies_in(each, outer) && lies_in(outer, open.from);
      };
      if (std::ranges::any_of(own, covers_it)) continue;
      const path at = open.at / each.lexically_relative(open.from);
      all.push_back(cover(at, each));
      if (!is_directory(each)) files.push_back(at);
    }
  return files;
}

/// A run has our user, and root owns the system's secrets. What the job names itself stays in sight.
void sandbox::cover_private_files(std::vector<mount>& all) const {
  for (const mount& open : shown_) {
    if (open.option != "--ro-bind" || std::ranges::count(system_, open.at) == 0) continue;
    for (const path& each : private_files_in(open.at))
      if (topmost(all, each)->at == open.at && !is_symlink(each) && exists(each))
        all.push_back(cover(each, each));
  }
}

/// A cover falls off a file that is replaced. So its folder, if read-only, is made anew of the entries that
/// it has now. Returns those folders.
sandbox::paths sandbox::pin_folders(std::vector<mount>& all, const paths& covered) {
  std::set<path> folders;
  for (const path& each : covered) folders.insert(each.parent_path());
  paths pinned;
  for (const path& folder : folders) {
    const mount* const top = topmost(all, folder);
    if (top == nullptr || !top->option.starts_with("--ro-bind")) continue;
    const path real = top->from / folder.lexically_relative(top->at);
    all.push_back({folder, "--tmpfs"});
    pinned.push_back(folder);
    std::error_code unlisted;
    for (const auto& entry : std::filesystem::directory_iterator{real, unlisted}) {
      const path at = folder / entry.path().filename();
      if (std::ranges::count(all, at, &mount::at) > 0) continue;
      all.push_back(entry.is_symlink() ? mount{at, "--symlink", read_symlink(entry)}
                                       : mount{at, "--ro-bind-try", entry});
    }
  }
  return pinned;
}

std::vector<std::string> sandbox::arguments_with(std::vector<mount> own) const {
  // Without `--die-with-parent`, which would kill a tool as soon as its shell has ended. The keeper stops
  // all.
  std::vector<std::string> words{"bwrap", "--unshare-all", "--unshare-user", "--share-net", "--cap-drop",
                                 "ALL",   "--proc",        "/proc",          "--dev",       "/dev"};
  own.insert(own.end(), shown_.begin(), shown_.end());
  if (const path resolver = resolver_elsewhere(); !resolver.empty())
    own.push_back({resolver, "--ro-bind", real_path(resolver)});
  const paths covered = cover_own_files(own);
  if (geteuid() == 0) cover_private_files(own);
  const paths pinned = pin_folders(own, covered);
  // What lies deeper goes on top, and at one place the later.
  std::ranges::stable_sort(own, {}, &mount::at);
  for (const mount& each : own) {
    words.push_back(each.option);
    if (!each.from.empty()) words.push_back(each.from);
    words.push_back(each.at);
  }
  for (const path& each : pinned) words.insert(words.end(), {"--remount-ro", each});
  return words;
}

std::vector<std::string> sandbox::arguments(const run_places& outside, const path& objects) const {
  const run_places in = inside();
  std::vector<mount> own{{in.work(), "--bind", outside.work()},
                         {in.home(), "--bind", outside.home()},
                         {"/tmp", "--bind", outside.tmp()},
                         {in.payload(), "--ro-bind", outside.payload()},
                         {in.changed(), "--ro-bind-try", outside.changed()}};
  if (!objects.empty()) own.push_back({objects_inside(), "--ro-bind", objects});
  std::vector<std::string> words = arguments_with(std::move(own));
  words.insert(words.end(), {"--remount-ro", "/", "--chdir", in.work(), "--"});
  return words;
}

std::optional<std::string> sandbox::fault() const {
  std::string cause;
  try {
    std::vector<std::string> words = arguments_with({});
    words.insert(words.end(), {"--", "/bin/sh", "-c", ""});
    const tool_result tried = run_tool(std::move(words));
    if (tried.status == 0) return std::nullopt;
    cause = tried.complaint();
  } catch (const std::runtime_error& missing) {
    cause = missing.what();
  }
  return fmt::format(
      "bubblewrap, which confines a job's runs, cannot run here ({}). Install it and allow it user "
      "namespaces, as docs/jobs.md says, or set sandbox = false in the job to run without confinement",
      cause);
}

}  // namespace headway::worker
