command_sources += files(run_command(list_sources, check: true).stdout().split())

page = '../report/profile_page'
command_sources += custom_target('profile_page',
  input: page / 'page.html',
  output: 'profile_page.c',
  depend_files: [page / 'page.css', page / 'model.js', page / 'flame.js', page / 'page.js'],
  command: [find_program('python3'), files(page / 'embed.py'), '@OUTPUT@', '@INPUT@'])
