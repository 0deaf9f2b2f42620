project('game', 'cpp', default_options: ['cpp_std=c++20', 'buildtype=plain'])

sources = files('../consumer/main.cpp', '../consumer/game.cpp')
test('header_only', executable('header_only_game', sources, dependencies: dependency('keepsake')))

compiled = dependency('keepsake-compiled')
test('compiled', executable('compiled_game', sources, compiled.get_variable('source'), dependencies: compiled))

opt_ins = []
foreach name : ['zstd', 'sodium', 'sqlite']
  opt_ins += declare_dependency(dependencies: dependency('keepsake-' + name), compile_args: '-DKEEPSAKE_WITH_' + name.to_upper())
endforeach
test('opt_ins', executable('opt_ins', '../opt_ins.cpp', dependencies: opt_ins))
