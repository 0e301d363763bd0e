// `rfiscope info --system`: prints what a bug report needs to say about this machine and build.

#pragma once

namespace rfiscope {

void print_system_report(bool as_json);

}  // namespace rfiscope
