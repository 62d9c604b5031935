"""Get code onto a disk: from git, and from the Forge, as a Puppetfile says."""
