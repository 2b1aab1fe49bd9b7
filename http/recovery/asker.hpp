#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "actors/forge_lookup.hpp"
#include "http/forges/forge_api.hpp"
#include "http/forges/source.hpp"

namespace headway::http {

/// Puts the lineages' questions to one forge, on an executor whose context it must not outlive. Safe on any
/// thread.
class forge_asker : public std::enable_shared_from_this<forge_asker> {
public:
  /// Request `stop` before the engine goes: that refuses all questions at once, so that none holds on to an
  /// actor.
  forge_asker(boost::asio::any_io_executor executor, std::shared_ptr<forge_api> forge, std::stop_token stop)
      : executor_{std::move(executor)}, forge_{std::move(forge)}, stop_{std::move(stop)} {}

  /// All that the source's settings let it ask.
  [[nodiscard]] forge_lookup lookup_for(const source& from);

  /// Why the forge has refused to say who may push to some repository. Empty if it has not, or has said
  /// since.
  [[nodiscard]] std::string refusal_about_writers() const;

private:
  struct known_writer {
    bool may_push = false;
    time_point asked_at;
  };

  template <class T>
  void ask(task<api_result<T>> question, reply<T> answer);
  task<api_result<live_pull>> live_head(item_facts about);
  task<api_result<std::optional<pull_code>>> live_code(std::shared_ptr<const source> from, item_facts about);
  void ask_if_writer(const item_facts& about, const account& who, reply<bool> answer);
  task<api_result<bool>> may_push(item_facts about, account who);
  void note_refusal(const item_facts& about, const api_result<bool>& said);

  boost::asio::any_io_executor executor_;
  std::shared_ptr<forge_api> forge_;
  std::stop_token stop_;
  mutable std::mutex mutex_;  ///< Guards all below.
  time_point resting_until_;
  std::string why_resting_;
  std::map<std::pair<std::string, std::string>, known_writer> writers_;  ///< By repository and name.
  std::map<std::string, std::string> refusals_;                          ///< By repository.
};

}  // namespace headway::http
