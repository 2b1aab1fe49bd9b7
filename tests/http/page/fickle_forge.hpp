#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "http/forges/forge_writer.hpp"
#include "tests/actors/simulation/world/dice.hpp"

namespace headway::sim {

/// A forge with one repository, in memory. While it is `troubled` it goes down, loses answers, and carries
/// out writes long after their callers have given up.
class fickle_forge final : public http::forge_writer {
public:
  fickle_forge(dice& roll, std::function<time_point()> clock) : roll_{roll}, clock_{std::move(clock)} {}

  /// Carries out the slow writes whose time has come.
  void catch_up() {
    for (; !slow_.empty() && slow_.begin()->first <= clock_(); slow_.erase(slow_.begin())) {
      slow_.begin()->second();
      ++late_writes;
    }
  }

  http::page_rules rules() const override {
    return {.max_comment = 65'536, .defuse = [](std::string text) { return text; }};
  }

  http::task<http::api_result<http::repository_ref>> locate(http::repository_ref known,
                                                            std::stop_token) override {
    known.name = name;
    co_return answer(known);
  }

  http::task<http::api_result<void>> set_status(http::repository_ref in, http::commit_check shown,
                                                std::stop_token) override {
    co_return write(in, [this, shown] { statuses[shown.head] = shown.description; });
  }

  http::task<http::api_result<std::string>> own_account(std::stop_token) override {
    co_return tells_account ? answer(std::string{"bot"}) : http::unusable("403");
  }

  http::task<http::api_result<http::api_page<http::forge_comment>>> comments(http::pull_ref on,
                                                                             http::page_query) override {
    co_return answer(http::api_page<http::forge_comment>{threads[on.number]});
  }

  http::task<http::api_result<http::forge_comment>> put_comment(http::pull_ref on,
                                                                std::optional<std::int64_t> id,
                                                                std::string text, std::stop_token) override {
    const http::forge_comment made{id.value_or(++last_id), "bot", std::move(text)};
    const auto put = [this, on, id, made] {
      if (!id) threads[on.number].push_back(made);
      std::ranges::replace_if(threads[on.number], [&](const auto& each) { return each.id == id; }, made);
    };
    if (const auto written = write(on.repository, put); !written) co_return std::unexpected{written.error()};
    co_return made;
  }

  http::task<http::api_result<void>> delete_comment(http::pull_ref on, std::int64_t id,
                                                    std::stop_token) override {
    co_return write(on.repository, [this, on, id] {
      std::erase_if(threads[on.number], [id](const auto& each) { return each.id == id; });
    });
  }

  bool troubled = true;
  bool tells_account = true;
  time_point down_until;
  std::string name = "acme/app";
  std::map<std::string, std::string> statuses;  ///< Descriptions, by commit.
  std::map<std::int64_t, std::vector<http::forge_comment>> threads;
  std::int64_t last_id = 0;
  int late_writes = 0;

private:
  static std::unexpected<http::api_error> silence(bool in_doubt) {
    return std::unexpected{
        http::api_error{.cause = http::api_error::away, .detail = "no answer", .in_doubt = in_doubt}};
  }

  template <class T>
  http::api_result<T> answer(T value) {
    if (clock_() < down_until || (troubled && roll_.one_in(10))) return silence(false);
    return value;
  }

  http::api_result<void> write(const http::repository_ref& in, std::function<void()> effect) {
    if (clock_() < down_until) return silence(false);
    if (in.name != name) return std::unexpected{http::api_error{http::api_error::unusable, "moved", 301}};
    const int fate = troubled ? roll_.between(0, 7) : 7;
    if (fate == 0) slow_.emplace(clock_() + roll_.up_to(std::chrono::seconds{25}), effect);
    if (fate > 1) effect();
    if (fate <= 2) return silence(true);
    return {};
  }

  dice& roll_;
  std::function<time_point()> clock_;
  std::multimap<time_point, std::function<void()>> slow_;
};

}  // namespace headway::sim
