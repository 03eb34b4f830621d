command_sources += files(run_command(list_sources, check: true).stdout().split())

# binutils' demanglers exist only as a static library. Without it, libstdc++'s serves for C++ alone.
libiberty = cc.find_library('iberty', required: false)
has_libiberty = libiberty.found() and cc.has_function('rust_demangle', dependencies: libiberty)
if has_libiberty
  command_dependencies += declare_dependency(dependencies: libiberty,
    compile_args: '-DHAVE_LIBIBERTY')
endif
