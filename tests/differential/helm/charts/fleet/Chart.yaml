apiVersion: v2
name: fleet
version: 0.1.0
dependencies:
  - {name: common, version: 0.1.0, repository: "file://../common"}
  - {name: gpu, version: 0.1.0, alias: training, condition: "missing.flag,training.enabled"}
  - {name: gpu, version: 0.1.0, alias: serving, tags: [serving]}
  - name: spare
    version: 0.1.0
    condition: spare.enabled
    import-values: [disk, {child: limits, parent: imported}]
