#include "store/base/log.hpp"

#if FMT_VERSION / 10000 == 9
template void fmt::detail::vformat_to<char>(buffer<char>&, fmt::string_view, fmt::format_args, locale_ref);
#endif
