#pragma once

#include <cstdint>
#include <string>

#include "http/webhooks/sign.hpp"

namespace headway::demo {

/// An imagined pull request, which makes the webhooks that GitHub would send about it.
class pull_request {
public:
  pull_request(std::string repository, std::int64_t number, std::string title);

  const std::string& repository() const { return repository_; }
  std::int64_t number() const { return number_; }
  const std::string& title() const { return title_; }
  int pushes() const { return pushes_; }
  std::string name() const;  ///< `acme/app#7`

  /// The commit of its push number `nth`, from 1.
  std::string head(int nth) const;

  /// The first opens it. Each event is at least a second after the one before, whatever `when` says.
  http::webhook push(time_point when);
  http::webhook close(time_point when);
  http::webhook comment(const std::string& text) const;

private:
  http::webhook event(const char* action, time_point when);

  std::string repository_;
  std::int64_t number_;
  std::string title_;
  int pushes_ = 0;
  time_point updated_at_;
};

}  // namespace headway::demo
