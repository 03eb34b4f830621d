scdoc = find_program('scdoc', required: get_option('man'), native: true)

foreach page : scdoc.found() ? ['hwcount.1', 'hwcount.3', 'hwcount-events.7'] : []
  custom_target(page,
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1])
endforeach
