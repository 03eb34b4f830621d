# The page of --html, and the script of --flamegraph, each become one C string.
foreach name, sources : {
  'profile_page': ['page.html', 'page.css', 'calls.js', 'details.js', 'events.js', 'flame.js', 'heap.js',
    'model.js', 'page.js', 'sources.js', 'table.js', 'text.js', 'threads.js', 'timeline.js'],
  'flamegraph_script': ['svg.js'],
}
  command_sources += custom_target(name,
    input: sources,
    output: name + '.c',
    command: [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT0@'])
endforeach
