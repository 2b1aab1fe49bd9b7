// What the runners of statuses and comments share. Nothing outside this folder includes it.
#pragma once

#include "http/page/doubt.hpp"
#include "tools/headway/worker/forge/forge_runner.hpp"
#include "tools/headway/worker/forge/setbacks.hpp"

namespace headway::worker {

class write_runner : public runner {
public:
  write_runner(std::shared_ptr<const page_access> access, lane_name lane)
      : access_{std::move(access)}, lane_{std::move(lane)} {}

  demand wants() final;
  [[nodiscard]] duration grace() const final;
  [[nodiscard]] stranger_handling strangers() const final { return stranger_handling::run; }
  task<reports> run(const assignment& work) final;

protected:
  struct queued_write {
    item_ptr leased;
    http::json_view payload;
    std::optional<http::doubt> doubt;
    std::stop_token abandoned;
    run_output* printed = nullptr;
  };

  /// Throws `own_fault` if the store cannot be read.
  template <class T>
  static T from_store(result<T> read) {
    if (!read) throw own_fault{read.error().detail};
    return std::move(*read);
  }

  [[nodiscard]] const page_access& access() const { return *access_; }
  [[nodiscard]] setbacks& troubles() { return setbacks_; }

private:
  /// It is `completed` once the forge has it. It may reset the doubt, if it has seen the write in question.
  virtual task<report> write(queued_write& asked) = 0;

  void show_trouble();

  std::shared_ptr<const page_access> access_;
  lane_name lane_;
  setbacks setbacks_;
};

}  // namespace headway::worker
