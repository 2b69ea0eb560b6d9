# Tests, builds and publishes every package from a tag such as v1.2.3. See docs/releasing.md.
# The jobs that can publish check nothing out and run none of the project's code.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

# One release at a time, so that two cannot race for `latest`.
concurrency: release

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      number: ${{ steps.version.outputs.number }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check the tag against Cargo.toml
        id: version
        run: |
          number=$(python3 -c 'import tomllib; print(tomllib.load(open("Cargo.toml", "rb"))["package"]["version"])')
          if [ "$GITHUB_REF_NAME" != "v$number" ]; then
              echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has the version $number."
              exit 1
          fi
          echo "number=$number" >>"$GITHUB_OUTPUT"
      # The MCP registry would refuse them only after the packages are out, which cannot be changed then.
      - name: Check the names that go into server.json
        env:
          REGISTRY: ${{ vars.CONTAINER_REGISTRY }}
        run: |
          : "${REGISTRY:?Set the variable CONTAINER_REGISTRY. See docs/releasing.md.}"
          expected=io.github.$GITHUB_REPOSITORY_OWNER/rootbound
          if [ "$(jq --raw-output .name host/packages/registry/server.json)" != "$expected" ]; then
              echo "::error::The name in server.json must be $expected. See docs/releasing.md."
              exit 1
          fi

  test:
    needs: version
    permissions:
      contents: read
    uses: ./.github/workflows/test.yml

  advisories:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    container:
      image: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - run: .ci/advisories

  build:
    needs: version
    strategy:
      matrix:
        include:
          - triple: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            image: rust:1.95-bookworm
          - triple: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            image: rust:1.95-bookworm
          - triple: aarch64-apple-darwin
            runner: macos-15
          - triple: x86_64-pc-windows-msvc
            runner: windows-2025
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    # Our image takes its C libraries from Debian, and buildah needs namespaces. macOS and Windows have no container.
    container:
      image: ${{ matrix.image || '' }}
      options: --privileged
    env:
      CONTAINER_REGISTRY: ${{ vars.CONTAINER_REGISTRY }}
      TRIPLE: ${{ matrix.triple }}
      VERSION: ${{ needs.version.outputs.number }}
    steps:
      - name: Keep the scripts' line endings
        if: runner.os == 'Windows'
        run: git config --global core.autocrlf false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install the tools for Linux
        if: runner.os == 'Linux'
        run: |
          apt-get update --quiet
          apt-get install --yes --quiet --no-install-recommends buildah python3-venv skopeo
      - name: Install the tools for macOS and Windows
        if: runner.os != 'Linux'
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
      - run: host/packages/build --target "$TRIPLE"

      - name: Try the wheel and the npm packages
        run: DIST=$PWD/dist tests/packages/smoke/run
      - if: runner.os == 'Windows'
        uses: ./.github/actions/test-windows
      - name: Test the desktop bundle
        run: DIST=$PWD/dist tests/packages/bundle/run
      - name: Test the image and server.json
        if: runner.os == 'Linux'
        run: DIST=$PWD/dist tests/packages/image/run

      - name: Leave the packages that suit every platform to one job
        if: matrix.triple != 'x86_64-unknown-linux-gnu'
        run: rm "dist/rootbound-$VERSION".{tgz,server.json} "dist/rootbound-cap-filesystem-$VERSION.tgz"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: built-${{ matrix.triple }}
          path: dist/rootbound-*
          if-no-files-found: error

  collect:
    needs: [test, advisories, build]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: built-*
          merge-multiple: true
      # npm would refuse them only after the wheels are out.
      - name: Check that the npm packages name this repository
        run: |
          expected=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git
          for tarball in *.tgz; do
              url=$(tar -xzOf "$tarball" package/package.json | jq --raw-output .repository.url)
              if [ "$url" != "$expected" ]; then
                  echo "::error::repository.url in $tarball must be $expected. See docs/releasing.md."
                  exit 1
              fi
          done
      - run: sha256sum rootbound-* >SHA256SUMS
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: .
          if-no-files-found: error

  pypi:
    needs: collect
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
      - run: mkdir wheels && mv ./*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
          # So that a job that stopped halfway can be run again.
          skip-existing: true

  npm:
    needs: [version, collect]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    env:
      VERSION: ${{ needs.version.outputs.number }}
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
      # Trusted publishing needs npm 11.5.1 or later.
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - name: Publish each package after those that it depends on
        run: |
          for tarball in rootbound-{darwin,linux,win32}-*.tgz rootbound{,-cap-filesystem}-"$VERSION".tgz; do
              name=$(tar -xzOf "$tarball" package/package.json | jq --raw-output .name)
              published=$(npm view "$name@$VERSION" dist.shasum 2>/dev/null || true)
              if [ "$published" = "$(sha1sum "$tarball" | cut -d ' ' -f 1)" ]; then
                  echo "$tarball is published already."
                  continue
              fi
              npm publish --access public --ignore-scripts "./$tarball"
          done
      # Only a maintainer with a second factor can add a trusted publisher, or allow it an action.
      - name: Say how to let this workflow publish
        if: failure()
        run: |
          echo "If npm refused this workflow, publish any new package by hand, then run these. See docs/releasing.md."
          for tarball in *.tgz; do
              name=$(tar -xzOf "$tarball" package/package.json | jq --raw-output .name)
              echo "npm trust github $name --repo $GITHUB_REPOSITORY --file release.yml --env release --allow-publish"
          done

  image:
    needs: [version, collect]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      packages: write
    env:
      VERSION: ${{ needs.version.outputs.number }}
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
      - name: Install buildah
        run: |
          sudo apt-get update --quiet
          sudo apt-get install --yes --quiet buildah
      - name: Push one image for both processors
        env:
          TOKEN: ${{ github.token }}
          REGISTRY: ${{ vars.CONTAINER_REGISTRY }}
        run: |
          buildah manifest create rootbound
          for archive in *.oci.tar; do
              buildah manifest add rootbound "oci-archive:$archive"
          done
          buildah login --username "$GITHUB_ACTOR" --password-stdin "$REGISTRY" <<<"$TOKEN"
          for tag in "$VERSION" latest; do
              buildah manifest push --all rootbound "docker://$REGISTRY/${GITHUB_REPOSITORY,,}:$tag"
          done

  github:
    needs: [pypi, npm, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes SHA256SUMS rootbound-*

  # The MCP registry reads the published packages, so this job comes last. It stays out of the environment
  # `release`, so that npm and PyPI would refuse its identity: it runs a program that is not pinned.
  registry:
    needs: github
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
      # The registry refuses the login of a publisher that is too old.
      - name: Install the latest mcp-publisher
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz
          tar -xzf mcp-publisher_linux_amd64.tar.gz mcp-publisher
      - name: List the release in the MCP registry
        run: |
          mv rootbound-*.server.json server.json
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish
