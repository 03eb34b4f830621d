scdoc = find_program('scdoc', required: get_option('man'), native: true)

pages = ['hwcount.1', 'hwcount-check.1', 'hwcount-compare.1', 'hwcount-list.1', 'hwcount-record.1',
  'hwcount-report.1', 'hwcount.3', 'hwcount-cost.7', 'hwcount-events.7',
  'hwcount-benchmarks.7', 'hwcount-heap.7', 'hwcount-simulator.7', 'hwcount-threads.7']
foreach page : scdoc.found() ? pages : []
  custom_target(page,
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1])
endforeach
