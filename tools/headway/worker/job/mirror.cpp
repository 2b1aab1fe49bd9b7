#include "tools/headway/worker/job/mirror.hpp"

#include <atomic>
#include <random>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "http/base/crypto.hpp"
#include "store/base/text.hpp"

namespace headway::worker {
namespace {

/// The latest commits have refs, so that the forge sends only what is new. Each ref slows every fetch.
constexpr unsigned commit_refs = 512;
/// Asking git whether it is time to repack takes two more processes.
constexpr unsigned fetches_per_upkeep = 32;

/// A branch's name is anybody's text, and `a` cannot be a ref beside `a/b`.
std::string name_in_mirror(const std::string& wanted) {
  return is_whole_commit(wanted) ? wanted : "refs/bases/" + to_hex(http::sha256(wanted));
}

std::string refspec_for(const std::string& wanted) {
  static std::atomic<unsigned> next{std::random_device{}()};
  return is_whole_commit(wanted) ? fmt::format("+{}:refs/commits/{}", wanted, next++ % commit_refs)
                                 : fmt::format("+{}:{}", wanted, name_in_mirror(wanted));
}

bool can_be_fetched(std::string_view base) {
  return is_whole_commit(base) || (base.starts_with("refs/heads/") && !has_control_character(base) &&
                                   base.find_first_of(" :*?[\\^~") == std::string_view::npos);
}

/// Other processes may use the same mirror.
descriptor await_turn_to_write(const std::filesystem::path& mirror, const std::stop_token& stop) {
  descriptor lock{open((mirror / "fetching").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (!lock)
    throw git_failure{git_failure::local,
                      "cannot write to the mirror: " + std::generic_category().message(errno)};
  while (flock(lock.get(), LOCK_EX | LOCK_NB) < 0) {
    if (stop.stop_requested()) throw git_failure{git_failure::stopped, "another fetch has not ended in time"};
    std::this_thread::sleep_for(duration{10});
  }
  return lock;
}

/// What a fetch that did not end has left may be most of a repository.
void remove_partial_packs(const std::filesystem::path& mirror) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{mirror / "objects/pack", ignored})
    if (entry.path().filename().string().starts_with("tmp_")) remove(entry.path(), ignored);
}

}  // namespace

std::string mirror::fetch(const git& tool, const git_remote& from, const std::string& commit,
                          const std::string& base) const {
  try {
    if (can_be_fetched(base)) {
      fetch_shared(tool, from, commit, {commit, base});
      return name_in_mirror(base);
    }
  } catch (const git_failure& failure) {
    if (failure.cause != git_failure::missing) throw;
  }
  fetch_shared(tool, from, commit, {commit});
  return "";
}

void mirror::fetch_shared(const git& tool, const git_remote& from, const std::string& commit,
                          const wanted_refs& wanted) const {
  std::exception_ptr own_failure;
  const auto for_all = [&](const wanted_refs& all) {
    try {
      fetch_now(tool, from, commit, all);
      return true;
    } catch (const std::exception&) {
      if (all == wanted) own_failure = std::current_exception();
      return false;
    }
  };
  if (fetches_->share(wanted, for_all, tool.stop())) return;
  if (own_failure) std::rethrow_exception(own_failure);
  // One commit that is gone fails a fetch for all who shared it.
  fetch_now(tool, from, commit, wanted);
}

void mirror::fetch_now(const git& tool, const git_remote& from, const std::string& commit,
                       const wanted_refs& wanted) const {
  const std::filesystem::path& path = folder_.path();
  const descriptor turn = await_turn_to_write(path, tool.stop());
  if (!exists(path / "HEAD")) tool.init(path, commit);
  remove_partial_packs(path);

  const bool upkeep = std::random_device{}() % fetches_per_upkeep == 0;
  std::vector<std::string> arguments{"fetch",
                                     "--quiet",
                                     "--no-tags",
                                     "--no-write-fetch-head",
                                     "--no-recurse-submodules",
                                     upkeep ? "--auto-gc" : "--no-auto-gc",
                                     "--",
                                     from.url};
  for (const std::string& each : wanted) arguments.push_back(refspec_for(each));
  try {
    tool.with(from).run("fetch " + commit, path, std::move(arguments));
  } catch (const git_failure&) {
    remove_partial_packs(path);
    throw;
  }
}

}  // namespace headway::worker
