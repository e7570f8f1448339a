#include "tools/bench/comparison.h"

#include <gtest/gtest.h>

#include <vector>

namespace tenon::bench {
namespace {

Run Timed(double microseconds) { return Run::FromOutput("7\n", microseconds); }
Run Printed(const char* output) { return Run::FromOutput(output, 1); }

TEST(ComparisonTest, TakesTheMedianOfRatiosAndNotTheRatioOfMedians) {
  Comparison comparison;
  ASSERT_TRUE(comparison.Add(Timed(20), Timed(10)));
  ASSERT_TRUE(comparison.Add(Timed(200), Timed(100)));
  ASSERT_TRUE(comparison.Add(Timed(90), Timed(10)));
  const Figure figure = comparison.Figures().at(0);
  EXPECT_EQ(figure.subject_microseconds, 90);
  EXPECT_EQ(figure.reference_microseconds, 10);
  EXPECT_EQ(figure.ratio, 2);
  EXPECT_EQ(figure.highest_ratio, 9);
}

TEST(ComparisonTest, PrefersTheTimesThatAWorkloadMeasures) {
  Comparison comparison;
  ASSERT_TRUE(comparison.Add(Printed("a_us 80\nresult 1\nb_us 5"),
                             Printed("a_us 10\nresult 1\nb_us 10\n")));
  const std::vector<Figure> figures = comparison.Figures();
  ASSERT_EQ(figures.size(), 2);
  EXPECT_EQ(figures[0].name, "a");
  EXPECT_EQ(figures[0].ratio, 8);
  EXPECT_DOUBLE_EQ(GeometricMeanRatio(figures), 2);
}

TEST(ComparisonTest, RefusesRunsThatDisagree) {
  Comparison comparison;
  EXPECT_FALSE(comparison.Add(Printed("result 1\n"), Printed("result 2\n")));
  EXPECT_FALSE(comparison.Add(Printed("a_us 1\n"), Printed("b_us 1\n")));
  EXPECT_TRUE(comparison.Figures().empty());
}

}  // namespace
}  // namespace tenon::bench
