"""Where agents find things out: a folder of documents, a web search, a page."""

# The challenges whose code searches the documents, for every agent.
SEARCH_PARTS = ("chunker", "hybrid-search")
