// Turns a crash in HDF5, casacore or CFITSIO, which some damaged files cause, into a message.

#pragma once

#include <string>

namespace rfiscope {

/// While a CrashContext exists, a crash on its thread is blamed on `file`.
class CrashContext {
 public:
  enum class Use : bool { reading, writing_flags };

  explicit CrashContext(const std::string& file, Use use = Use::reading);
  CrashContext(const CrashContext&) = delete;
  CrashContext& operator=(const CrashContext&) = delete;
  ~CrashContext();

  /// Installs the signal handlers that this needs. The Python module must not call it.
  static void explain_crashes();

 private:
  std::string message_;
  const CrashContext* outer_;
};

}  // namespace rfiscope
