#include "tools/headway/server/open_queue.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "http/api/handover_forms.hpp"
#include "http/api/routes.hpp"
#include "http/forges/github/live_heads.hpp"
#include "http/inspect/routes.hpp"

namespace headway::server {
namespace {

/// They mostly wait for the store, so their number does not follow the cores.
constexpr std::size_t helper_threads = 4;

}  // namespace

std::vector<http::route> all_routes(const config::settings& settings,
                                    std::shared_ptr<const http::metrics> counted, http::route nodes) {
  std::vector<std::string> sources(settings.sources.size());
  std::ranges::transform(settings.sources, sources.begin(), &http::source::name);

  std::vector<http::route> routes{std::move(nodes)};
  http::add_enqueue_routes(routes);
  http::add_work_routes(routes);
  http::add_item_routes(routes);
  http::add_lane_routes(routes);
  http::add_group_routes(routes);
  http::add_import_routes(routes);
  http::add_bulk_routes(routes);
  http::add_lineage_routes(routes, std::move(sources));
  http::add_actor_routes(routes);
  http::add_metrics_routes(routes, std::move(counted));
  return routes;
}

open_queue::open_queue(boost::asio::io_context& context, const config::settings& settings,
                       std::shared_ptr<store::backend> store, std::shared_ptr<http::metrics> counted,
                       http::route nodes, std::function<void(const std::string&)> on_failure)
    : context_{context},
      settings_{settings},
      threads_{threads_per_role()},
      queue_{threads_.system(),
             std::move(store),
             {.lanes = settings.policies(),
              .max_batch_bytes = settings.max_body,
              .head_lookups = http::github::head_lookups(context.get_executor(), settings.sources,
                                                         end_lookups_.get_token()),
              .forms = http::forms_for(settings.rules),
              .watcher = counted,
              .on_failure = std::move(on_failure)}},
      helpers_{helper_threads},
      api_{queue_, helpers_.get_executor(), settings.rules},
      inbox_{api_, settings.sources, settings.open},
      router_{api_, {settings.tokens, settings.open}, all_routes(settings, counted, std::move(nodes))} {}

result<http::handler> open_queue::admit(http::port entry, const http::request& head) const {
  return entry == http::port::hooks ? inbox_.admit(head) : router_.admit(head);
}

void open_queue::start(const http::handler& api) {
  workers_.emplace(context_, api, settings_, api_.outages());
  reconcilers_.emplace(context_.get_executor(), api_, settings_.sources);
}

http::task<> open_queue::wind_down() {
  if (workers_) co_await workers_->stop();
  api_.end_waits();
  end_lookups_.request_stop();
  if (reconcilers_) co_await reconcilers_->ended();
}

unsigned threads_per_role() {
  return std::clamp(std::thread::hardware_concurrency() / 2, 1U, 4U);
}

}  // namespace headway::server
