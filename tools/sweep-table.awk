# Joins the rows of a sweep into one CSV table, for sweep.mk. The first line of the input names the
# varied columns; each other line is a file from `stela eval` and their values, with ␣ for a space.

# Splits a line of CSV at the commas outside quotes, and gives the number of cells.
function split_cells(line, cells,    pieces, total, i, count, open, piece) {
  total = split(line, pieces, ",")
  for (i = 1; i <= total; i++) {
    piece = pieces[i]
    if (open) cells[count] = cells[count] "," piece
    else cells[++count] = piece
    open = (open + gsub(/"/, "", piece)) % 2
  }
  return count
}

# As in eval's own cells, an apostrophe keeps a spreadsheet from taking text for a formula.
function as_cell(text) {
  if (text ~ /^'*[-+=@]/ && text !~ /^[-+]([0-9.]+([eE][-+]?[0-9]+)?|inf)$/) text = "'" text
  if (text !~ /[",]/) return text
  gsub(/"/, "\"\"", text)
  return "\"" text "\""
}

# Prints the line with each of `values` in its column.
function print_with(line, values,    cells, i, joined) {
  split_cells(line, cells)
  for (i = 2; i <= last_value; i++) cells[column[names[i]]] = as_cell(values[i])
  joined = cells[1]
  for (i = 2; i <= width; i++) joined = joined "," cells[i]
  print joined
}

NR == 1 {
  last_value = split($0, names)
  next
}

{
  split($0, point)
  file = $1
  gsub(/␣/, " ", file)
  if ((getline header < file) <= 0) {
    print "sweep.mk: cannot read " file > "/dev/stderr"
    exit 1
  }
  if (NR == 2) {
    first_header = header
    width = split_cells(header, known)
    for (i = 1; i <= width; i++) column[known[i]] = i
    for (i = 2; i <= last_value; i++) if (!(names[i] in column)) column[names[i]] = ++width
    print_with(header, names)
  } else if (header != first_header) {
    print "sweep.mk: " file " has other columns than the rest; run make clean-sweep" > "/dev/stderr"
    exit 1
  }
  while ((getline row < file) > 0) print_with(row, point)
  close(file)
}
