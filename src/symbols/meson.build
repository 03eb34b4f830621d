command_sources += files(
  'address_spaces.c',
  'binary.c',
  'binary_open.c',
  'call_sites.c',
  'debug_info.c',
  'demangle.c',
  'disassemble.c',
  'disassemble_arm64.c',
  'disassemble_x86.c',
  'dwarf_expression.c',
  'function_entries.c',
  'function_ranges.c',
  'go_table.c',
  'jit.c',
  'libraries.c',
  'loaded_image.c',
  'mappings.c',
  'names.c',
  'plt.c',
  'runtimes.c',
  'script_names.c',
  'symbol_table.c',
  'unwind.c',
  'unwind_rules.c',
)

# binutils' demanglers exist only as a static library. Without it, libstdc++'s serves for C++ alone.
libiberty = cc.find_library('iberty', required: false)
has_libiberty = libiberty.found() and cc.has_function('rust_demangle', dependencies: libiberty)
if has_libiberty
  command_dependencies += declare_dependency(dependencies: libiberty,
    compile_args: '-DHAVE_LIBIBERTY')
endif
