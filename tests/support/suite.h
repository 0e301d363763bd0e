// Registers and runs the Qt Test suites, and gives them the device and the test data.

#pragma once

#include <QTest>

#include <functional>

#include "engine/device.h"

namespace rfiscope::test {

enum class Needs : std::uint8_t { nothing, device, pytorch };

/// Adds a suite to the program, which runs those named on its command line, or all.
bool register_suite(const char* name, Needs needs, std::function<QObject*()> make);

template <class Suite>
bool register_suite(const char* name, Needs needs = Needs::nothing) {
  return register_suite(name, needs, [] { return new Suite; });
}

/// Returns 77, which CTest reports as skipped, if the device or PyTorch is not there.
int run_suites(QStringList arguments);

/// Returns the device that RFISCOPE_TEST_DEVICE names; by default the CPU.
Device device();
Backend& backend();

/// Returns a file's path under RFISCOPE_TEST_DATA, or else in the source tree.
std::string data_path(const std::string& name);

}  // namespace rfiscope::test

/// Fails the test if `check` returns a non-empty string, which says what is wrong.
#define VERIFY_NO_FAULT(check)              \
  do {                                      \
    const std::string fault = (check);      \
    QVERIFY2(fault.empty(), fault.c_str()); \
  } while (false)
