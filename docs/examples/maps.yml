# For .github/workflows/ in a repository that has its sources in maps/, and maptools as a submodule in maptools/.
name: maps
on: [push, pull_request]

jobs:
  compile:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: make -C maptools -j"$(nproc)"
      - run: >
          maptools/build/bin/mapcompile -final -o out -shard ${{ matrix.shard }}/3
          -budget all=95% -zip -content . -annotate -junit report.xml maps
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: maps-${{ matrix.shard }}
          path: |
            out/*.zip
            out/*.pts
            report.xml
