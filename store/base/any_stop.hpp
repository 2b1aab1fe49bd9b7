#pragma once

#include <initializer_list>
#include <list>
#include <stop_token>

namespace headway {

/// A stop source that any of several tokens stops, for as long as this lives.
class any_stop {
public:
  any_stop(std::initializer_list<std::stop_token> tokens) {
    for (const std::stop_token& each : tokens) callbacks_.emplace_back(each, stopper{source_});
  }

  [[nodiscard]] const std::stop_source& source() const { return source_; }
  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  [[nodiscard]] bool stopped() const { return source_.stop_requested(); }

private:
  struct stopper {
    std::stop_source source;
    void operator()() const { source.request_stop(); }
  };

  std::stop_source source_;
  std::list<std::stop_callback<stopper>> callbacks_;
};

}  // namespace headway
