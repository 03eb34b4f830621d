command_sources += files(
  'csv.c',
  'destination.c',
  'escape.c',
  'fields.c',
  'json.c',
  'json_reader.c',
  'number_text.c',
  'print_error.c',
  'progress.c',
  'report_buffer.c',
  'table.c',
  'write_all.c',
)
