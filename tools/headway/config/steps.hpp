// The steps from a file to settings, in their order. Nothing outside this folder includes it.
#pragma once

#include "tools/headway/config/file.hpp"
#include "tools/headway/config/settings.hpp"

namespace headway::config {

/// Takes what the file says. Each table is checked on its own, and the names of lanes are taken on trust.
void read(const settings_file& file, settings& loaded);

/// Has the sources feed the jobs, and adds the lane of their comments.
void expand_jobs(const settings_file& file, settings& loaded);

/// Adds what the file implies, such as the default lanes.
void expand(const settings_file& file, settings& loaded);

/// Adds the lane of statuses, and whatever else the lanes with `status` or `post_to` imply.
void expand_page(const settings_file& file, settings& loaded);

/// Checks that their sources can be written to.
void check_page(const settings_file& file, const settings& loaded);

/// Checks all that names a lane. The file only gives a complaint its line, so a lane need not be in it.
void check_links(const settings_file& file, const settings& loaded);

}  // namespace headway::config
