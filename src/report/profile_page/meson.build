# The page of --html is joined into one C string.
command_sources += custom_target('profile_page',
  input: 'page.html',
  output: 'profile_page.c',
  depend_files: ['page.css', 'model.js', 'sources.js', 'flame.js', 'page.js'],
  command: [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT@'])
