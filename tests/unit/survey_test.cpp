// The overview's pass and its noise spectrum, against the simulator's truth.

#include <QTemporaryFile>

#include "analysis/findings.h"
#include "analysis/noise_level.h"
#include "config/pipeline_file.h"
#include "formats/simulator/simulator.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test::survey_test {
namespace {

constexpr int kChannels = 40;
constexpr int kTimes = 30;
constexpr std::int64_t kAmple = 100'000'000;

Observation simulated(double amount, int antennas = 4) {
  return Observation(
      std::make_unique<Simulator>(Simulation{antennas, kChannels, kTimes, 2, 5, {3, 100}, amount}));
}

Survey full_survey(Observation& observation, const Pipeline& pipeline = {}) {
  FirstPassCache first_passes(observation.input());
  const SurveyEngine engine{backend(), pipeline, first_passes};
  return survey_observation(observation, {}, kAmple, &engine, ignore_progress);
}

std::string table_from(const QByteArray& text) {
  QTemporaryFile file;
  if (!file.open()) throw std::runtime_error("No temporary file can be made.");
  file.write(text);
  file.close();
  std::string rows;
  const std::string fault = error_of([&] {
    const auto table = load_transmitters(file.fileName().toStdString());
    for (const auto& [name, hertz] : *table)
      rows += fmt::format("{}|{}|{};", name, hertz.low / 1e6, hertz.high / 1e6);
  });
  return rows.empty() ? fault.substr(file.fileName().size()) : rows;
}

}  // namespace

class SurveyTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_mask_is_the_rfi_and_its_rectangles_are_the_mask() {
    Observation observation(
        std::make_unique<Simulator>(Simulation{4, 256, 128, 2, 5, {3, 100}, 1}));
    const Findings findings(full_survey(observation).windows.at(0), 5, built_in_transmitters(),
                            backend());
    const Image truth = read_image(observation, observation.groups()[1], 0);
    std::vector<bool> covered(truth.masks.size());
    for (const auto& [channels, times] : findings.rectangles) {
      for (int i = 0; i < channels.count * times->count; ++i)
        covered[truth.layout.shape.offset(
            {channels.first + i / times->count, times->first + i % times->count})] = true;
    }
    int wrong = 0;
    for (int at = 0; at < std::ssize(covered); ++at) {
      QCOMPARE(findings.noise.masked({at / 128, at % 128}), static_cast<bool>(covered[at]));
      wrong += covered[at] != (truth.masks[at] == kLabelled) ? 1 : 0;
    }
    QVERIFY2(wrong < std::ranges::count(truth.masks, kLabelled) / 10,
             qPrintable(QString::number(wrong)));
  }

  static void a_bright_drifting_sky_scores_as_noise_does() {
    Observation observation(std::make_unique<Simulator>(
        Simulation{5, 256, 36, 2, 5, {}, 0, SceneRequest{.sky = 20, .fringes = 10}}));
    const Findings findings(full_survey(observation).windows.at(0), 5, built_in_transmitters(),
                            backend());
    double squares = 0;
    double masked = 0;
    for (int i = 0; i < 192 * 36; ++i)
      squares += std::pow(findings.noise.score(0, {32 + i / 36, i % 36}), 2);
    for (const RankedChannel& channel : findings.channels) masked += channel.noisy / 256;
    // The scores have a margin of 10%, and a floor under their error.
    QVERIFY2(std::abs(squares / (192 * 36) - 0.75) < 0.15,
             qPrintable(QString::number(squares / (192 * 36))));
    QVERIFY(masked < 0.002);
  }

  static void occupancies_count_the_flaggers_labels_but_no_injected_ones() {
    Observation observation = simulated(0);
    const Survey survey =
        full_survey(observation, parse_pipeline("stages: [inject, flag_ranges: {ranges: [3-4ch]}, "
                                                "patches: {size: 8}, flag_mad: {sigma: 0}]",
                                                "the test"));
    for (int channel = 0; channel < kChannels; ++channel)
      QCOMPARE(survey.windows[0]->channels[channel].share(),
               channel == 3 || channel == 4 ? 1.0 : 0.0);
    QCOMPARE(survey.windows[0]->antennas.at(2).share(), 2.0 / kChannels);
  }

  static void the_sums_are_the_same_however_little_memory_there_is() {
    Observation observation = simulated(1);
    std::vector<Occupancy> channels(kChannels);
    std::map<int, std::int64_t> antennas;
    double amplitudes = 0;
    for (const WaterfallGroup& group : observation.groups()) {
      for (int pol = 0; pol < 2; ++pol) {
        const Image image = read_image(observation, group, pol);
        for (int i = 0; i < kChannels * kTimes; ++i) {
          channels[i / kTimes].merge({image.masks[i], 1});
          antennas[group.baseline.ant1] += image.masks[i];
          antennas[group.baseline.ant2] += group.baseline.is_cross() ? image.masks[i] : 0;
          if (pol == 0 && group.baseline.is_cross())
            amplitudes += std::abs(image.at({i / kTimes, i % kTimes}));
        }
      }
    }
    for (const std::int64_t memory : {kAmple, std::int64_t{20'000}}) {
      const Survey survey = survey_observation(observation, {}, memory, nullptr, ignore_progress);
      const WindowSurvey& window = *survey.windows.at(0);
      QCOMPARE(window.pols[0].by_time.bin.samples() > 1, memory != kAmple);
      for (int channel = 0; channel < kChannels; ++channel)
        QCOMPARE(window.channels[channel].share(), channels[channel].share());
      for (const auto& [antenna, labelled] : antennas)
        QCOMPARE(window.antennas.at(antenna).labelled, labelled);
      for (const Map* map : {&window.pols[0].by_time, &window.pols[0].by_baseline}) {
        double sum = 0;
        for (const Cell& cell : map->cells) sum += cell.amplitudes;
        QVERIFY(std::abs(sum / amplitudes - 1) < 1e-6);
      }
    }
  }

  static void a_table_of_transmitters_reads_as_spreadsheets_save_it() {
    for (const char* text :
         {"name,low_mhz,high_mhz\nFM,87.5,108\n\"TV, \"\"old\"\"\",174,230",
          "\xEF\xBB\xBF"
          "Name;Low_MHz;High_MHz;\r\n;;;\r\nFM; 87.5 ;108;\r\nTV, \"old\";174;230;\r\n",
          "name;low_mhz;high_mhz\nFM;87,5;108\nTV, \"old\";174,00;230",
          "# Ours\rhigh_mhz\tnote\tname\tlow_mhz\r108\t\tFM\t87.5\r\r2.3e2\tx\tTV, \"old\"\t174\r"})
      QCOMPARE(table_from(text), "FM|87.5|108;TV, \"old\"|174|230;");
  }

  static void a_doubtful_table_is_refused_with_its_line() {
    const QByteArray header = "name,low_mhz,high_mhz\n";
    QVERIFY(table_from("name,low_ghz,high_ghz\nGPS,1.5,1.6")
                .starts_with(", line 1: expected a header"));
    QVERIFY(table_from("sep=;\nname;low_mhz;high_mhz").starts_with(", line 1: expected a header"));
    QVERIFY(table_from(header + "FM,87,5,108").starts_with(", line 2: it has 4 cells"));
    QVERIFY(table_from("name;low_mhz;high_mhz\nSSR;1,030;1,090")
                .starts_with(", line 2: the comma in '1,030' may mark thousands"));
    QVERIFY(table_from("name;low_mhz;high_mhz\nFM;87,5;108\nSSR;1.030;1.090")
                .starts_with(", line 3: numbers have both"));
    QCOMPARE(table_from(header + "\nFM,108,88"), ", line 3: low_mhz exceeds high_mhz.");
    QCOMPARE(table_from(header), " lists no transmitter.");
  }

  static void the_noise_is_measured_under_a_bandpass_and_rfi() {
    constexpr double kDeviation = 3;
    Random random(1);
    for (const Layout& layout : {Layout{{200, 90}, 1, true}, Layout{{200, 90}},
                                 Layout{{9000, 1}, 1, true}, Layout{{1, 9000}}}) {
      Image image(layout);
      const auto normal = [&] {
        return static_cast<float>(kDeviation * std::sqrt(-2 * std::log(1 - random.uniform())) *
                                  std::cos(2 * M_PI * random.uniform()));
      };
      for (int at = 0; at < layout.samples(); ++at) {
        const int row = at / layout.shape.cols;
        const bool hit = at % 211 == 0 || (layout.shape.cols > 1 && row % 20 == 1);
        image.set(at, {500 + static_cast<float>(row) / 10 + (hit ? 1e4F : 0) + normal(), normal()},
                  false);
      }
      const Planes planes(Batch{layout,
                                1,
                                {Buffer<float>(), image.values.data()},
                                {Buffer<MaskBits>(), image.masks.data()}});
      QVERIFY(std::abs(noise_of(planes, false).value() / kDeviation - 1) < 0.08);
      std::ranges::fill(image.values, 0);
      QCOMPARE(noise_of(planes, false), 0.0);
      std::ranges::fill(image.masks, kInvalid);
      QVERIFY(!noise_of(planes, false));
    }
  }

  static void only_the_odd_antennas_are_named_and_not_their_partners() {
    constexpr int kAntennas = 12;
    WindowSurvey window;
    window.whole.pols = {{{0, "XX"}}, {{1, "YY"}}};
    window.baselines.resize(2);
    for (int i = 0; i < 2 * kAntennas * kAntennas; ++i) {
      const int pol = i % 2;
      const Baseline baseline{i / 2 / kAntennas, i / 2 % kAntennas};
      if (baseline.ant1 >= baseline.ant2) continue;
      const auto has = [&](int antenna) {
        return baseline.ant1 == antenna || baseline.ant2 == antenna;
      };
      const double noise = (1 + 0.02 * (baseline.ant1 + baseline.ant2)) *
                           (has(2) && pol == 1 ? 4 : 1) * (has(5) ? 0 : 1);
      const Occupancy occupancy{has(7) ? 100 : has(9) ? 40 : 3 + baseline.ant1 % 3, 100};
      window.baselines[pol].push_back({0, baseline, occupancy, noise, 1});
      for (const int antenna : {baseline.ant1, baseline.ant2})
        window.antennas[antenna].merge(occupancy);
    }
    std::string verdicts;
    for (const RankedAntenna& each : rank_antennas(window)) {
      if (!each.oddity.empty()) verdicts += fmt::format("{}: {}. ", each.antenna, each.oddity);
    }
    QCOMPARE(verdicts, "2: noisy in YY. 5: no signal. 7: wholly labelled. 9: much labelled. ");
  }

  static void an_antenna_that_is_named_by_another_s_number_is_selected_by_name() {
    const AntennaNames vla{{0, "1"}, {1, "2"}, {6, "7"}};
    QCOMPARE(selector_of(vla, 1), "name:2");
    QCOMPARE(selector_of(vla, 6), "6");
    QCOMPARE(antenna_title({{3, "3"}}, 3), "3");
  }
};

const bool kSurveyRegistered = register_suite<SurveyTest>("survey", Needs::device);

}  // namespace rfiscope::test::survey_test

#include "survey_test.moc"
