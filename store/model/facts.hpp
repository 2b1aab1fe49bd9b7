#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "store/base/enums.hpp"
#include "store/base/time.hpp"
#include "store/model/ids.hpp"

namespace headway {

inline constexpr std::size_t max_lineage_key_size = 1024;
inline constexpr std::size_t min_short_commit = 7;
inline constexpr std::size_t max_name_size = 256;  ///< Of a delivery id, a head, a worker and the like.

BOOST_DEFINE_ENUM_CLASS(item_role, plain, replaceable, closing, barrier)

/// The sender's own measure of how new an item is. Times and integers are never compared.
using item_version = std::variant<timestamp, std::int64_t>;

/// A fact that an event needs in order to coalesce, and that its payload lacks or has in no usable form.
BOOST_DEFINE_ENUM_CLASS(needed_fact, repository, number, head, time)

/// How far a check, a job or a pipeline has got. It may be `held`, as for an approval, before or after it is
/// queued.
BOOST_DEFINE_ENUM_CLASS(run_stage, queued, running, ended, held)

/// Where a head lies: on a branch of the repository, or elsewhere. It is `untold` by a comment on a pull
/// request that does not say, and `none` for what is about no pull request.
BOOST_DEFINE_ENUM_CLASS(head_origin, none, own, fork, untold)

/// What a writer's comment tells a lane to do: to run on the pull request's present head, or to allow a head
/// of a fork. It acts once, and on no redelivery.
BOOST_DEFINE_ENUM_CLASS(comment_order, none, run, allow)

/// Somebody at a forge.
struct account {
  std::string name;          ///< One that nobody else can take. Empty if it is not known.
  std::int64_t id = 0;       ///< Where the forge's API takes no name.
  bool writer = false;       ///< The payload or the source's settings said so when it arrived.
  bool by_settings = false;  ///< That rests on the settings, which may have changed by the time of a claim.

  friend bool operator==(const account&, const account&) = default;
};

/// Whose code a pull request had at some time.
struct pull_code {
  std::string head;
  std::optional<account> fork_of;  ///< Nothing if the head is on a branch of the repository.

  friend bool operator==(const pull_code&, const pull_code&) = default;
};

/// What the sender said about an item. An empty string is a fact not given.
struct item_facts {
  item_role role = item_role::plain;
  std::string source;  ///< Empty for an item posted to the API.
  std::string delivery_id;
  std::string event;
  std::string action;
  std::string repository;
  std::optional<std::int64_t> number;
  std::optional<item_version> version;
  std::string head;
  std::string before;    ///< The head that this one replaced.
  bool reopens = false;  ///< It reopens a pull request or makes a branch, so a close may have come before it.

  bool push = false;          ///< It says that the head moved.
  bool on_branch = false;     ///< A branch's push or deletion. Without a version, its commits order it.
  bool several_refs = false;  ///< It moves other refs too, so nothing can stand in for it.
  bool draft = false;
  bool closed = false;     ///< Its payload says that the pull request is closed.
  bool time_lags = false;  ///< Its version may be that of an earlier event.
  run_stage stage = run_stage::queued;
  std::optional<needed_fact> lacks;

  std::string work;  ///< If that is not its event.
  std::string ref;   ///< The one that was pushed, or a pull request's branch.
  std::string base;
  std::string sender;
  std::string clone_url;
  std::string hook_id;
  bool command = false;  ///< A comment that was made replaceable or closing. It covers only its like.
  std::vector<std::string> shaped_by;  ///< The names of the lane's rules that had an effect on it.
  std::string group;
  duration priority{};  ///< How much earlier its place in the queue is.

  std::string lock;        ///< No two items of one lock are leased at once, in any lanes.
  std::string lock_lacks;  ///< The part of its lock's template that the event lacked, so that it cannot run.
  bool once = false;       ///< Only an operator can have it start a second time.
  bool writers_only = false;  ///< A comment that needs a writer in a private repository too.

  bool tells_state = false;  ///< Of its pull request, so it is in one order with its like of any other work.
  std::string base_before;   ///< The base that this event replaced.

  head_origin origin = head_origin::none;
  account fork_owner;
  std::optional<account> commenter;  ///< Exactly for a comment or a review.
  bool is_public = false;            ///< Its repository says so.

  std::string subject;               ///< What a publication is about, within its pull request.
  std::optional<item_id> from_item;  ///< The item whose run made a publication.

  std::string repository_id;  ///< The forge's own, which no rename changes.

  comment_order order = comment_order::none;
  std::string ordered_head;  ///< The one that it names, if it is to `allow`.
  bool marks_ready = false;  ///< It ends a draft, and asks for no new run of a head that has had one.

  /// Only items of the same work cover each other.
  [[nodiscard]] const std::string& work_name() const { return work.empty() ? event : work; }
  /// Whether it is weighed against others: it is replaceable or closing.
  [[nodiscard]] bool ordered() const { return role == item_role::replaceable || role == item_role::closing; }

  /// Anybody may comment in a public repository.
  [[nodiscard]] bool needs_writer() const { return commenter && (is_public || writers_only); }
  [[nodiscard]] bool closes_a_fork() const {
    return origin == head_origin::fork && role == item_role::closing && !commenter;
  }

  friend bool operator==(const item_facts&, const item_facts&) = default;
};

/// Whether a head is written as git writes a commit, whole or shortened.
[[nodiscard]] bool is_hash(std::string_view head);
/// That is how the forges write a commit which does not exist.
[[nodiscard]] bool is_zeros(std::string_view head);

/// Whether two heads are equal, or one is a whole commit and the other that commit shortened.
[[nodiscard]] bool same_commit(std::string_view one, std::string_view other);

/// A head, and if it is a whole commit, its shortened forms.
[[nodiscard]] std::vector<std::string_view> spellings_of_head(std::string_view head);

}  // namespace headway
