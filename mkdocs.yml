# The manual: `make docs` builds it into site/, which opens from the disk with no network.
site_name: whybox
site_description: Explain the decisions of tabular models, and measure whether the explanations are true.
strict: true
docs_dir: docs/assets  # the hook adds the pages, each at its path in the repository
hooks: [scripts/manual.py]

theme:
  name: material
  font: false  # the default ones come from another host
  icon: {logo: material/cube-scan}
  palette: {primary: blue grey, accent: deep orange}
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
extra_css: [manual.css]
extra:
  generator: false
  polyfills: [iframe-worker.js]  # in place of the one that the offline plugin would fetch

plugins:
  - search
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [scripts/manual.py:CompletedDocstrings]
            docstring_options: {warn_missing_types: false, returns_multiple_items: false, returns_named_value: false}
            docstring_section_style: list
            filters: ["!^_", "!^[A-Z]+$"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: |
  /results/published/tables/
  /examples/

nav:
  - Home:
      - README.md
      - docs/install.md
  - The Explainer:
      - docs/tutorial.md
      - docs/from-shap-and-dice.md
      - How to:
          - docs/reading.md
          - docs/models.md
          - docs/explainer.md
          - docs/decisions.md
          - docs/constraints.md
          - docs/batches.md
          - docs/serving.md
          - docs/cli.md
      - One row:
          - docs/attributions.md
          - docs/certified.md
          - docs/counterfactuals.md
      - The whole model:
          - docs/inspection.md
          - docs/rulebook.md
          - docs/audit.md
  - The benchmark:
      - docs/tutorial-benchmark.md
      - Results: results/published/README.md
      - How to:
          - docs/reproducing.md
          - docs/config.md
          - docs/benchmarking.md
          - docs/extending.md
          - docs/clusters.md
          - docs/publishing.md
      - The four papers:
          - docs/benchmark/papers.md
          - docs/lore.md
          - docs/benchmark/lore.md
          - docs/wisca.md
          - docs/benchmark/wisca.md
          - docs/spex.md
          - docs/benchmark/spex.md
          - docs/geometry.md
          - docs/benchmark/geometry.md
      - Our studies:
          - docs/benchmark/rules.md
          - docs/benchmark/counterfactuals.md
          - docs/benchmark/attributions.md
          - docs/benchmark/inspection.md
          - docs/benchmark/rulebook.md
          - docs/benchmark/audit.md
      - docs/targets.md
      - docs/statistics.md
  - Reference:
      - docs/library.md
      - API:
          - docs/api/explainers.md
          - docs/api/results.md
          - docs/api/whole-model.md
          - docs/api/papers.md
          - docs/api/data.md
      - docs/commands.md
      - docs/data.md
      - docs/formats.md
      - docs/glossary.md
      - CHANGELOG.md
  - Contribute:
      - CONTRIBUTING.md
      - docs/architecture.md
      - docs/developing-studies.md
