"""PuppetDB's query languages, answered from the store."""
