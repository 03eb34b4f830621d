# Static and unsanitized, so that each does only what its source says, at fixed addresses.
foreach name : ['known', 'behave']
  executable(name, name + '.c',
    link_args: '-static',
    dependencies: dependency('threads'),
    override_options: 'b_sanitize=none')
endforeach
