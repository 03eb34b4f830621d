# Static and unsanitized, so that each does only what its source says, at fixed addresses.
foreach name : ['known', 'behave']
  executable(name, name + '.c',
    link_args: '-static',
    dependencies: dependency('threads'),
    override_options: 'b_sanitize=none')
endforeach

executable('marked', 'marked.c',
  include_directories: includes,
  link_with: libhwcount_static,
  dependencies: [dl, libm, threads])

if host_machine.cpu_family() == 'x86_64'
  executable('step', 'step.c', override_options: 'b_sanitize=none')
endif

# Unoptimised, so that every function has its frame, and its name.
executable('shares', 'shares.c',
  dependencies: [dl, threads],
  override_options: ['b_sanitize=none', 'optimization=0'])
