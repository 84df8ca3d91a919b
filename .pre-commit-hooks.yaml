# Both read the whole project, since a change to any file can change a tool.
- id: reach-lint
  name: reach lint
  description: Check ACC declarations, conditions and routes.
  entry: reach lint
  language: rust
  pass_filenames: false
  always_run: true
- id: reach-manifests
  name: reach manifests
  description: Fail when the committed tool manifests are out of date.
  entry: reach manifest --all --check
  args: [--out-dir, manifests]
  language: rust
  pass_filenames: false
  always_run: true
