# meson setup build && ninja -C build && build/app
project('app', 'c')
ingrain = find_program('ingrain', native: true)

# One object from this build's compiler tells ingrain the target, in a cross build too.
probe = static_library('probe', 'probe.c', c_args: meson.get_compiler('c').get_supported_arguments('-fno-lto'))

assets = custom_target(
  'assets',
  input: probe.extract_objects('probe.c'),
  output: 'assets.o',
  depfile: 'assets.d',
  command: [
    ingrain, 'pack', meson.current_source_dir() / 'assets',
    '--like', '@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@',
  ],
)

# The headers come with the object, and keep their time if unchanged. Were they outputs of the same
# rule, Ninja 1.11 would pack twice after a file is added.
headers = custom_target(
  'headers',
  input: assets,
  output: ['assets.h', 'ingrain.h'],
  command: [ingrain, 'runtime', '@OUTDIR@'],
)

executable('app', 'main.c', assets, headers)
