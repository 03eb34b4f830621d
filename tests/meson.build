executable('unit', files('unit/main.c', 'unit/formula.c', 'unit/number.c', 'unit/scale.c',
    'unit/spec.c', 'unit/text.c'), kernel_source,
  dependencies: [core, dependency('cmocka')])

executable('hwcount-scripted', main_source, 'scripted/kernel.c', dependencies: core)

subdir('workloads')

executable('race', 'bench/race.c')
executable('launcher', 'bench/launcher.c')
