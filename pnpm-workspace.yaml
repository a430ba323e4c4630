packages:
  - packages/*
  - apps/*

ignoredBuiltDependencies:
  - esbuild
