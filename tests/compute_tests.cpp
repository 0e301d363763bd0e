#include <QCoreApplication>

#include "support/suite.h"

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  return rfiscope::test::run_suites(QCoreApplication::arguments());
}
