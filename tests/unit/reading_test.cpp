// The readers' own fast loops, against liblzf and plain loops.

#include <lzf.h>

#include "catalogue/store_samples.h"
#include "observation/transpose.h"
#include "storage/lzf.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test::reading_test {
namespace {

/// Returns stretches of short patterns, of single values and of noise, as flags have.
std::vector<std::byte> patterned_bytes(Random& random) {
  std::vector<std::byte> bytes;
  for (int stretch = random.integer(1, 12); stretch > 0; --stretch) {
    const int period = random.uniform() < 0.3 ? 1 : random.integer(2, 70);
    for (int i = 0, length = random.integer(1, 700); i < length; ++i)
      bytes.push_back(i < period ? static_cast<std::byte>(random.integer(0, 3))
                                 : bytes[bytes.size() - period]);
  }
  return bytes;
}

}  // namespace

class ReadingTest : public QObject {
  Q_OBJECT

 private slots:
  static void lzf_expands_to_what_liblzf_packed() {
    Random random(1);
    for (int trial = 0; trial < 2000; ++trial) {
      const std::vector<std::byte> original = patterned_bytes(random);
      std::vector<std::byte> packed(2 * original.size() + 16);
      packed.resize(lzf_compress(original.data(), original.size(), packed.data(), packed.size()));
      std::vector<std::byte> expanded(original.size());
      QVERIFY(expand_lzf(packed, expanded));
      QVERIFY(expanded == original);
      QVERIFY(!expand_lzf(std::span(packed).first(packed.size() - 1), expanded));
      QVERIFY(!expand_lzf(packed, std::span(expanded).subspan(1)));
    }
  }

  static void what_is_not_finite_is_stored_as_an_invalid_zero() {
    for (const int stride : {2, 4, 8}) {
      for (int count = 1; count < 80; ++count) {
        std::vector<float> numbers(static_cast<std::size_t>(stride) * count);
        std::iota(numbers.begin(), numbers.end(), 1.F);
        const int bad = count * 2 / 3;
        numbers[bad * stride + count % 2] = count % 3 == 0 ? INFINITY : NAN;
        // Every other target starts between two vectors.
        std::vector<float> values(2 * count + 2);
        float* const target = &values[count / 2 % 2 * 2];
        std::vector<MaskBits> masks(count, 0xFF);
        store_values(numbers.data(), stride, count,
                     {.values = target, .masks = masks.data(), .complex = true});
        for (int i = 0; i < 2 * count; ++i) {
          QCOMPARE(target[i], i / 2 == bad ? 0 : numbers[i / 2 * stride + i % 2]);
          QCOMPARE(masks[i / 2], i / 2 == bad ? kInvalid : 0);
        }
      }
    }
  }

  static void spectra_are_transposed() {
    for (const Shape shape : {Shape{1, 1}, {3, 200}, {16, 16}, {131, 70}, {256, 129}}) {
      for (const int parts : {1, 2}) {
        const std::int64_t count = 2 * shape.samples();
        std::vector<float> values(count * parts);
        std::iota(values.begin(), values.end(), 0.F);
        std::vector<MaskBits> masks(count);
        for (std::int64_t at = 0; at < count; ++at) masks[at] = at % 251;
        std::vector<float> turned_values(values.size());
        std::vector<MaskBits> turned_masks(count);
        transpose_spectra(
            {.values = values.data(), .masks = masks.data(), .complex = parts == 2}, shape, 2,
            {.values = turned_values.data(), .masks = turned_masks.data(), .complex = parts == 2});
        for (std::int64_t at = 0; at < count; ++at) {
          const std::int64_t within = at % shape.samples();
          const std::int64_t from =
              at - within + within % shape.cols * shape.rows + within / shape.cols;
          QCOMPARE(turned_masks[at], masks[from]);
          for (int part = 0; part < parts; ++part)
            QCOMPARE(turned_values[at * parts + part], values[from * parts + part]);
        }
      }
    }
  }
};

const bool kReadingRegistered = register_suite<ReadingTest>("reading", Needs::nothing);

}  // namespace rfiscope::test::reading_test

#include "reading_test.moc"
