# always_run: a commit that only deletes a file passes no file names, and can still break a reference.
# verbose: otherwise the warnings of a commit that passes are not shown.
- id: skillhone
  name: skillhone
  description: Finds what Claude Code will get wrong in the staged files, and what the commit breaks elsewhere.
  entry: skillhone check --staged
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]

- id: skillhone-fix
  name: skillhone (fix)
  description: Applies the safe fixes to the staged files, and reports what is left.
  entry: skillhone check --staged --fix
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]

- id: skillhone-coverage
  name: skillhone (eval coverage)
  description: Fails when too few skills have routing evals. Set the share with --coverage-threshold.
  entry: skillhone check --select evals-* --coverage-threshold 100
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]

- id: skillhone-overlap
  name: skillhone (overlap)
  description: Lists the skills that resemble the staged ones. Only an identical description fails.
  entry: skillhone overlap --offline
  language: python
  files: (^|/)SKILL\.md$
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]

- id: skillhone-suites
  name: skillhone (eval suites)
  description: Finds mistakes in plugin eval suites before a run is paid for.
  entry: skillhone check --staged --strict --select suite-*
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]

- id: skillhone-test
  name: skillhone (test)
  description: Runs the cases in skillhone-tests.yaml, and with them the repository's own hooks.
  entry: skillhone test
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
