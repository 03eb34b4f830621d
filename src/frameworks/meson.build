command_sources += files(
  'callgrind.c',
  'criterion.c',
  'findings.c',
  'frameworks.c',
  'go.c',
  'google_benchmark.c',
  'invocation.c',
  'node.c',
  'pytest.c',
  'unsupported.c',
)

plugins = files('plugins/hwcount_pytest.py', 'plugins/hwcount-node.cjs', 'plugins/hwcount-node-loader.mjs')
