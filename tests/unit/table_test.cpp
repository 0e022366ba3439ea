#include "io/table.hpp"

#include <limits>

#include "io/text/csv.hpp"
#include "io_support.hpp"

using namespace stela;
using namespace stela::test;

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::string written(const std::vector<Record>& rows, TableFormat format) {
  const Folder folder;
  Output output(folder / "table");
  TableWriter table(output, format);
  for (const Record& row : rows) table.append(row);
  table.finish();
  output.commit();
  return contents_of(folder / "table");
}

}  // namespace

TEST_CASE("tables: each format shows infinity and missing values") {
  const std::vector<Record> rows{
      {{"name", "λ"}, {"snr", kInfinity}, {"gap", {}}, {"n", integer(1)}},
      {{"name", "fista"},
       {"snr", -1.234567},
       {"gap", std::numeric_limits<double>::quiet_NaN()},
       {"n", {}}}};
  CHECK(written(rows, TableFormat::csv) == "name,snr,gap,n\nλ,inf,,1\nfista,-1.234567,,\n");
  CHECK(written(rows, TableFormat::json) ==
        "{\"name\":\"λ\",\"snr\":\"inf\",\"gap\":null,\"n\":1}\n"
        "{\"name\":\"fista\",\"snr\":-1.234567,\"gap\":null,\"n\":null}\n");
  CHECK(written(rows, TableFormat::text) ==
        "name       snr  n\n"
        "λ          inf  1\n"
        "fista  -1.2346  -\n");
  CHECK(written({rows[0]}, TableFormat::text) == "name  λ\nsnr   inf\nn     1\n");
}

TEST_CASE("tables: wide text lists the shared fields once") {
  const std::string file(120, 'f');
  const std::vector<Record> rows{{{"file", file}, {"n", 1.0}}, {{"file", file}, {"n", 2.0}}};
  CHECK(written(rows, TableFormat::text) == "file  " + file + "\n\nn\n1\n2\n");
}

TEST_CASE("tables: a user's text stays text, and reads back") {
  CHECK(csv_line({"=1+1", "-5", -5.0, "a,\"b\""}) == "'=1+1,-5,-5,\"a,\"\"b\"\"\"\n");
  for (const char* label : {"=cmd|x", "@a", "'=b", "'c", "two\nlines", " padded ", "007", "a;b"}) {
    const std::vector<Record> rows{{{"label", label}, {"snr", -kInfinity}, {"gap", {}}}};
    CHECK(parse_csv_table(written(rows, TableFormat::csv)) == rows);
  }
  CHECK(written({{{"file", "\xff.npy"}}}, TableFormat::json) == "{\"file\":\"\ufffd.npy\"}\n");
}

TEST_CASE("tables: concatenated and re-saved tables are read") {
  const std::vector<Record> rows{{{"method", "omp"}, {"snr", 1.5}},
                                 {{"method", "vamp"}, {"snr", 2.0}}};
  CHECK(parse_csv_table("method,snr\nomp,1.5\nmethod,snr\nvamp,2\n") == rows);
  CHECK(parse_csv_table("Results;\r\nmethod;snr\r\nomp;1,5\r\n;\r\nvamp;2\r\n") == rows);
  CHECK(error_of([] { parse_csv_table("a,b\n1\n"); }) == "row 2 has 1 cells but the header has 2");
}
