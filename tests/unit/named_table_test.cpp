#include "io/named_table.hpp"

#include <ranges>

#include "io/writer.hpp"
#include "io_support.hpp"

using namespace stela;
using namespace stela::test;

namespace {

using Names = std::vector<std::string>;

NamedTable table_of(std::string_view text, const std::string& target) {
  return parse_named_table(text, "t.csv", target);
}

std::vector<double> numbers(const Reader& matrix) {
  const Array entries = matrix.flattened().read();
  return std::ranges::to<std::vector>(entries.reals<double>().column(0));
}

}  // namespace

TEST_CASE("named tables: the target is b, and the other numbers are A") {
  for (const auto& [text, names] : std::initializer_list<std::pair<const char*, Names>>{
           {"u,y,v\n1,2,3\n4,5,6\n", {"u", "v"}},
           {"My data\r\n\r\n;\"u; \"\"raw\"\"\";y;v\r\n9;1;2,0;3\r\n4;4;5;6\r\n",
            {"u; \"raw\"", "v"}},
           {"u,y,v\n-,kg,m\n1,2,3\n4,5,6\n", {"u", "v"}},
           {"y,400,410\n2,1,3\n5,4,6\n", {"400", "410"}},
           {"\"u\" \"y\" \"v\"\n\"1\" 1 2 3\n\"2\" 4 5 6\n", {"u", "v"}},
           {"id,u,sex,y,v\n17,1,f,2,3\n3,4,m,5,6\n", {"u", "v"}},
       }) {
    CAPTURE(std::string(text));
    const NamedTable table = table_of(text, "y");
    CHECK(table.names == names);
    CHECK(numbers(table.a) == std::vector<double>{1, 3, 4, 6});
    CHECK(numbers(table.b) == std::vector<double>{2, 5});
  }
  CHECK(table_of("id,u,sex,y\n17,1,f,2\n3,4,m,5\n", "y").skipped == Names{"id", "sex"});
  CHECK(numbers(table_of("t,y\n0,2\n1,5\n2,7\n", "y").a) == std::vector<double>{0, 1, 2});
}

TEST_CASE("named tables: what is wrong is named") {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"u,Y\n1,2\n", "it has no column 'y'; it has 'u', 'Y'"},
           {"octane,900,902\n0.5,0.25,1\n", "it has 'octane', '900', '902'"},
           {"1,2\n3,4\n", "no header"},
           {"u,y\n1,2\n,4\n", "line 3, column 1: the cell is empty (row 2 of 'u')"},
           {"u,y\n1,\n3,4\n", "the cell is empty (row 1 of 'y')"},
           {"u,y\n1,2\nNaN,4\n", "(row 2 of 'u')"},
           {"u,v,y\nNA,1,2\n3,1,4\n", "(row 1 of 'u')"},
           {"u,y\n1,yes\n3,no\n", "'yes' is not a number"},
           {"y,u,y\n1,2,3\n", "2 columns are called 'y'"},
           {"y\n1\n", "no column of numbers but 'y'"},
       }) {
    const std::string error = error_of([&] { table_of(text, "y"); });
    INFO(text, " gave: ", error);
    CHECK(error.contains(message));
  }
}

TEST_CASE("named tables: a result's names stay text, and it reads back as its numbers") {
  const Folder folder;
  const std::vector<double> values{1, 0.5, -2, 0, 3};
  for (const char* name : {"x.tsv", "x.txt", "x.csv"}) {
    Output output(folder / name);
    const auto writer = make_writer(output, output_format(name, "", Format::npy));
    writer->name_rows({"400", "=SUM(A1)", "#a, b", "my age", "intercept"});
    writer->write("x_hat", Array::borrow({5, 1}, values.data()));
    writer->finish({});
    CHECK(numbers(open_input(folder / name).matrix()) == values);
  }
  CHECK(contents_of(folder / "x.csv") ==
        "\"400\",1.0\n\"'=SUM(A1)\",0.5\n\"#a, b\",-2.0\nmy age,0.0\nintercept,3.0\n");
}
