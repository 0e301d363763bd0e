// The subcommands of rfiscope. Each is defined in its own file, such as flag.cpp.

#pragma once

#include "app/arguments.h"

namespace rfiscope::commands {

void info(const Arguments& arguments);
void export_dataset(const Arguments& arguments);
void fit(const Arguments& arguments);
void flag(const Arguments& arguments);
void merge(const Arguments& arguments);
void pipeline(const Arguments& arguments);
void simulate(const Arguments& arguments);
void stages(const Arguments& arguments);
void train(const Arguments& arguments);

// These need Qt, and so are in rfiscope-gui.
void report_display();
void render(const Arguments& arguments);
void window(const Arguments& arguments);

}  // namespace rfiscope::commands
