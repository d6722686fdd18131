site_name: awg-gym
site_dir: build/site
# The pages then also open as plain files.
use_directory_urls: false
strict: true
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]

extra_css: [style.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 4}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            separate_signature: true
            show_signature_annotations: true
            merge_init_into_class: true
            members_order: source
            filters: public

nav:
  - Start:
      - index.md
      - tutorial.md
      - results.md
  - Environments:
      - environments.md
      - observation-and-actions.md
      - benchmarks.md
      - sandbox.md
      - applications.md
      - webarena.md
  - Agents:
      - policies.md
      - pixels.md
      - evaluation.md
  - Learning:
      - data.md
      - training.md
      - reinforcement-learning.md
      - rollouts.md
      - serving.md
  - Reference:
      - troubleshooting.md
      - api.md
      - formats.md
      - architecture.md
      - changelog.md
