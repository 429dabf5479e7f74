# A template. `python -m tools.archive` fills in the capitals, once for each archive, as dist/cnifix.yaml.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: cnifix
spec:
  version: VERSION
  shortDescription: Diagnose and repair a broken CNI plugin
  description: |
    Names the root cause when a cluster's network plugin will not start, and
    says whether an upgrade will break it. Where a ConfigMap or env patch is
    the cure, it applies one, verifies it, and can take it back.
  caveats: |
    `apply` changes your network plugin. Preview it with `apply --dry-run`.
    For shell completion, link the plugin under a second name on your PATH:
      ln -s "$(command -v kubectl-cnifix)" ~/.local/bin/kubectl_complete-cnifix
  platforms:
    - selector:
        matchLabels:
          os: OS
          arch: ARCH
      uri: URI
      sha256: SHA256
      bin: BIN
