# The tests compile these with options of their own. They are here for the compiler and the linters.
foreach name : ['inlined', 'stacks', 'jit', 'moved', 'phases', 'tail_calls', 'woken']
  executable('profiles-' + name, name + '.c',
    dependencies: threads,
    override_options: 'b_sanitize=none')
endforeach
