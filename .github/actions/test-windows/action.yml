name: Test on Windows
description: Runs tests/windows on the binary of the wheel in dist, with the tests that wine cannot run.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        python -m pip install --no-index --find-links dist --target "$RUNNER_TEMP/wheel" rootbound
        python -m pip install --requirement tests/windows/requirements.txt
        ROOTBOUND=$RUNNER_TEMP/wheel/bin/rootbound.exe python -m pytest -ra tests/windows
