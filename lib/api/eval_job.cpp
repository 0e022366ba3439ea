#include "api/eval_job.hpp"

#include "api/eval_result.hpp"

namespace stela {

void evaluate_files(const EvalJob& job, const Listener& listener) {
  const TableFormat format = table_format(job.format, job.output);
  std::vector<std::string> inputs = job.results;
  inputs.insert(inputs.end(), {job.truth, job.dictionary, job.measurements});
  require_one_stdin(inputs);
  Output output(job.output, inputs);
  const References references(job);
  TableWriter table(output, format);
  for (size_t index = 0; index < job.results.size(); ++index) {
    Listener one_of_many = listener;
    one_of_many.progress = [&](double fraction) {
      listener.progress((static_cast<double>(index) + fraction) /
                        static_cast<double>(job.results.size()));
    };
    Evaluation(job, references, job.results[index]).tabulate(table, one_of_many);
  }
  listener.progress(1);
  table.finish();
  output.commit();
}

}  // namespace stela
