// Parameters and results, in PostgreSQL's binary format. There, `text` and `bytea` are their own bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct pg_result;

namespace headway::store::postgres {

[[nodiscard]] std::string bigint(std::int64_t number);

/// The catalogue's numbers for the types that arrays hold here.
enum class element : std::int32_t { bytea = 17, text = 25 };

/// A parameter that carries one column of many rows.
class array {
public:
  explicit array(element of = element::bytea);

  /// Nothing adds a null.
  void add(std::optional<std::string_view> value);
  [[nodiscard]] std::string take();

private:
  std::string bytes_;
  std::int32_t count_ = 0;
};

/// What one statement returned.
class reply {
public:
  explicit reply(pg_result* owned);

  [[nodiscard]] const pg_result* get() const { return result_.get(); }
  [[nodiscard]] int rows() const;

  [[nodiscard]] std::string text(int row, int column) const;
  /// Of a `bigint`. Throws `failure` for anything else.
  [[nodiscard]] std::int64_t number(int row, int column) const;

private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

}  // namespace headway::store::postgres
