#include <vector>

#include "io_support.hpp"

using namespace stela;
using namespace stela::test;

namespace {

using Rows = std::vector<std::vector<double>>;

/// A complex entry gives two numbers.
Rows rows_of(std::string_view text) {
  const Array transpose = input_of(text).matrix().transposed().read();
  Rows rows;
  for (size_t row = 0; row < transpose.cols(); ++row) {
    const std::span<double> numbers = transpose.reals<double>().column(row);
    rows.emplace_back(numbers.begin(), numbers.end());
  }
  return rows;
}

void check_all(const Rows& expected, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    CAPTURE(std::string(text));
    CHECK(rows_of(text) == expected);
  }
}

void check_refused(std::initializer_list<std::pair<std::string_view, const char*>> cases) {
  for (const auto& refused : cases) {
    const std::string message = error_of([&] { rows_of(refused.first); });
    INFO(std::string(refused.first), " gave: ", message);
    CHECK(message.find(refused.second) != std::string::npos);
  }
}

const Rows kTable{{1.5, -2}, {0.25, 4000}};

}  // namespace

TEST_CASE("text: every separator, ending and spelling gives the same matrix") {
  using namespace std::string_view_literals;
  check_all(kTable, {
                        "1.5,-2\n0.25,4000\n",
                        "  1.5   -2\n .25 \t +4e3",
                        "1.5\t-2\t\r\n0.25\t4000\t\r\n",
                        "1.5,\t-2,\r0.25,\t4000,\r",
                        "1,5;-2\n0,25;4000\n;\n",
                        "1.5;-2;\n0.25;4000;\n",
                        "1,5\t-2\n0,25\t4000\n",
                        "\"1,5\",\"-2\"\n\"0,25\",4000\n",
                        "\xef\xbb\xbf\"1.5\", \"-2\"\n\n,\n0.25, 4.0D+03\n",
                        "% MATLAB\n1.5 \u22122 # first\n# a,b\n0.25 4000\n",
                        ",,1.5,-2\n,,0.25,4000\n",
                    });
  CHECK(error_of([] { input_of("\xff\xfe\x31\0\t\0\x32\0"sv); }).ends_with("save it as UTF-8"));
}

TEST_CASE("text: titles, headers and labels are not numbers") {
  check_all(kTable, {
                        "a,b\n1.5,-2\n0.25,4000\n",
                        "Run 3, 20 dB, second try\n\n1.5,-2\n0.25,4000\n",
                        "Run,3\n\"left, in V\",400nm\n1.5,-2\n0.25,4000\n",
                        "sep=;\nx1;x2\n1,5;-2\n0,25;4000\n",
                        ",0,1\n0,1.5,-2\n1,0.25,4000\n",
                        "\t0\t1\n0\t1.5\t-2\n1\t0.25\t4000\n",
                        ",a,b\n7,1.5,-2\n3,0.25,4000\n",
                        "\"\",\"V1\",\"V2\"\n\"p\",1.5,-2\n\"q\",0.25,4000\n",
                        "\"V1\" \"V2\"\n\"1\" 1.5 -2\n\"2\" 0.25 4000\n",
                        "index,a,b\n0,1.5,-2\n1,0.25,4000\n",
                        "name,a,b,note\ns1,1.5,-2,checked\ns2,0.25,4000,\n",
                    });
  check_all({{1.5}, {2.5}},
            {"b\n1.5\n2.5\n", "Signal 1\n1.5\n2.5\n", ",0\n0,1.5\n1,2.5\n", "b;\n1,5;\n2,5;\n"});
}

TEST_CASE("text: any index and column labels of pandas") {
  check_all(kTable, {
                        ",0,1\n7,1.5,-2\n3,0.25,4000\n",
                        ",410,400\n0,1.5,-2\n1,0.25,4000\n",
                        ",0.5,0.75\n9,1.5,-2\n4,0.25,4000\n",
                        ";0,5;0,75\n0;1,5;-2\n1;0,25;4000\n",
                        ",a,400\n0.5,1.5,-2\n0.25,0.25,4000\n",
                        ",2024-01-01,2024-01-02\n7,1.5,-2\n3,0.25,4000\n",
                        "date,u,v\n2024-01-01,1.5,-2\n2024-01-02,0.25,4000\n",
                        "Zeit;u;v\n31.01.2024;1,5;-2\n01.02.2024;0,25;4000\n",
                        "t,u,v\n0 days 00:00:01,1.5,-2\n0 days 00:00:02,0.25,4000\n",
                        "bin,u,v\n\"(0, 1]\",1.5,-2\n\"(1, 2]\",0.25,4000\n",
                        "date,400,410\n2024-01-01 12:00:00+01:00,1.5,-2\n2024-01-02,0.25,4000\n",
                        "name,400,410\np,1.5,-2\nq,0.25,4000\n",
                        "id,u,v\n17,1.5,-2\n3,0.25,4000\n",
                        "key,u,v\n3f2a,1.5,-2\nb07c,0.25,4000\n",
                        ",,u,v\np,1,1.5,-2\np,2,0.25,4000\n",
                        ",u,u\n,1,2\nkey,,\n7,1.5,-2\n3,0.25,4000\n",
                        "Unnamed: 0,400,410\n0,1.5,-2\n1,0.25,4000\n",
                        " 400 410\n7 1.5 -2\n3 0.25 4000\n",
                        "2024-01-01,1.5,-2\n2024-01-02,0.25,4000\n",
                    });
}

TEST_CASE("text: any row names of R") {
  check_all(kTable, {
                        "\"V1\" \"V2\"\n\"7\" 1.5 -2\n\"3.1\" 0.25 4000\n",
                        "\"400\" \"410\"\n\"p q\" 1.5 -2\n\"r\" 0.25 4000\n",
                        "\"400\" \"410\"\n1.5 -2\n0.25 4000\n",
                        "\"\",\"400\",\"410\"\n\"1\",1.5,-2\n\"2\",0.25,4000\n",
                        "\"\";\"u\";\"v\"\n\"1.1\";1,5;-2\n\"2\";0,25;4000\n",
                        "\"1\" 1.5 -2\n\"2\" 0.25 4000\n",
                        "u\tv\np\t1.5\t-2\nq\t0.25\t4000\n",
                    });
  check_all({{1.5}, {2.5}}, {"\"x\"\n\"1\" 1.5\n\"2\" 2.5\n", "x\np 1.5\nq 2.5\n"});
  check_all({{1.5}}, {"\"x\"\n\"1\" 1.5\n"});
}

TEST_CASE("text: numbers that resemble labels are kept") {
  CHECK(rows_of("0,1,2\n3,4,5\n") == Rows{{0, 1, 2}, {3, 4, 5}});
  CHECK(rows_of("0\n0\n1.5\n") == Rows{{0}, {0}, {1.5}});
  CHECK(rows_of("t,x\n0.0,1.5\n1,2.5\n2,3.5\n") == Rows{{0, 1.5}, {1, 2.5}, {2, 3.5}});
  CHECK(rows_of("True,False\nFALSE,TRUE\n") == Rows{{1, 0}, {0, 1}});
}

TEST_CASE("text: complex numbers as NumPy and MATLAB write them") {
  check_all({{1, 2, 3, -4}, {5, 0, 0, 6}}, {
                                               " (1+2j)  (3+-4j)\n (5+0j)  (0+6j)\n",
                                               "1+2i,3-4i\n5,6i\n",
                                               "1 + 2i   3 - 4i\n5 + 0i   0 + 6i\n",
                                           });
}

TEST_CASE("text: a bad cell or row is reported with its place") {
  check_refused({
      {"1,2O\n3,4\n", "file: line 1, column 2: '2O' is not a number"},
      {"x,2\n3,4\n", "line 1, column 1"},
      {"O.5\n3\n", "line 1, column 1"},
      {"about 1.5 2\n3 4\n", "line 1, column 1"},
      {"NA\n3\n", "line 1, column 1"},
      {"1,2\n\n#N/A,4\n", "line 3, column 1: '#N/A'"},
      {"1,2\n(3),4\n", "line 2, column 1"},
      {"1,,3\n4,5,6\n", "line 1, column 2: the cell is empty"},
      {"1\t\n3\t4\n", "line 1, column 2: the cell is empty"},
      {",1,2\n3,4,5\n", "line 1, column 1: the cell is empty"},
      {"a,b\n1,\n3,\n", "line 2, column 2: the cell is empty"},
      {"1\n\"\"\n3\n", "line 2, column 1: the cell is empty"},
      {"1,2\r\n3,4,5\r\n", "line 2, column 3: this row has 3 cells but line 1 has 2"},
      {"a,b\n1,lost\n3,4\n", "line 2, column 2"},
      {"a,b\n1,2mV\n3,4mV\n", "line 2, column 2"},
      {"a,b\n1,€2\n3,€4\n", "line 2, column 2"},
      {"a,b\n1,1/2\n3,3/4\n", "line 2, column 2"},
      {"a;b\n1;1.234.567\n3;2.345.678\n", "line 2, column 2"},
      {"a,b\n1,NA\n3,4\n", "line 2, column 2: 'NA' is not a number (row 1 of 'b')"},
      {"name,a,b\np,1,about 2\nq,3,4\n", "line 2, column 3"},
      {"name,a,b\np,NA,NA\nq,3,4\n", "line 2, column 2"},
      {"date,a,b\n2024-01-01,,\n2024-01-02,,\n2024-01-03,3,4\n", "line 2, column 2"},
      {",a,b\np,,\nq,3,4\n", "line 2, column 2"},
      {"name,a\np,1\n\"q\nr\",2\ns,3\n", "keep each cell on one line"},
      {"1 2\n3\n", "line 2, column 2"},
      {"1,2\na,b\n3,4\n", "line 2, column 1"},
      {"1,5;2.5\n", "line 1, column 2"},
      {"1,2\n3,nan\n", "row 2, column 2 (counting from 1) is NaN"},
      {"a,b\n", "not a row of numbers"},
      {"# nothing\n", "no numbers"},
  });
}

TEST_CASE("text: what can be read in two ways is refused") {
  check_refused({
      {"1.234;5\n", "decimals or thousands"},
      {"1,234\t5\n", "decimals or thousands"},
      {"0,05\n1,5\n", "decimal comma"},
      {"b\n1,5\n2,25\n", "decimal comma"},
      {"0,1,2\n0.5,1.5,2.5\n", "pandas' header"},
      {"0,1,2\n7,-1,4\n", "pandas' header"},
      {"sample,a\n0,5\n1,6\n2,7\n", "pandas' index"},
      {"My data\n1 5 6\n2 7 8\n", "a title, or a header"},
      {",0.7,0.2\n0.3,0.5,0.1\n", "a header of numbers, or data"},
      {"time,400,410\n0.5,0.25,0.1\n", "a header of numbers, or data"},
      {"x\n1 0.5\n2 0.25\n", "a title, or a header"},
      {"u v\n7 0.5 1\n3 0.25 2\n", "a title, or a header"},
      {"name,a\np,1\nq,2\nTotal,3\n", "data or a summary"},
      {"0\n0.5\n1.5\n", "pandas' header"},
      {"0,0.5\n1,1.5\n2,2.5\n", "pandas' index"},
  });
}

TEST_CASE("text: a long file keeps its order and its line numbers") {
  std::string text;
  Rows expected;
  for (int row = 0; row < 60000; ++row) {
    text += std::to_string(row) + (row % 7 == 0 ? ".5 # note\n\n" : ".5\n");
    expected.push_back({row + 0.5});
  }
  CHECK(rows_of(text) == expected);
  check_refused({{text + "oops\n", "line 68573, column 1"}});
}

TEST_CASE("MatrixMarket: symmetries, patterns and repeated entries") {
  const auto market = [](const std::string& rest) {
    return rows_of("%%MatrixMarket matrix " + rest);
  };
  CHECK(market("array real general\n% note\n2 2\n1\n2\n3\n4\n") == Rows{{1, 3}, {2, 4}});
  CHECK(market("array integer symmetric\n2 2\n1\n2\n3\n") == Rows{{1, 2}, {2, 3}});
  CHECK(market("array real skew-symmetric\n2 2\n5\n") == Rows{{0, -5}, {5, 0}});
  CHECK(market("coordinate complex Hermitian\n2 2 1\n2 1 3 4\n") ==
        Rows{{0, 0, 3, -4}, {3, 4, 0, 0}});
  CHECK(market("coordinate pattern general\n1 2 2\n1 2\n1 2\n") == Rows{{0, 2}});
  check_refused({
      {"%%MatrixMarket matrix coordinate real general\n2 2 1\n0 1 5\n",
       "line 3: (0, 1) is outside"},
      {"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 5\n", "promises 2 entries but 1"},
      {"%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 5\n2 1 5\n", "one triangle"},
      {"%%MatrixMarket matrix array real symmetric\n1 2\n1\n", "square"},
      {"%%MatrixMarket matrix array real general\n1 1\n1 2\n", "expected 1 numbers, found 2"},
  });
}
