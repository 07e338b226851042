name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

concurrency: pages

jobs:
  publish:
    # Switch it on under Settings > Pages, with "GitHub Actions" as the source.
    if: github.event.repository.has_pages
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - run: make site
      - uses: actions/upload-pages-artifact@v4
        with: {path: site}
      - id: deploy
        uses: actions/deploy-pages@v4
