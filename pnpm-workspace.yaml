packages:
  - packages/*
  - apps/*
  - examples
engineStrict: true
ignoredBuiltDependencies:
  - esbuild
# `npm start` and `npm test` run without a terminal to answer on.
confirmModulesPurge: false
updateNotifier: false
