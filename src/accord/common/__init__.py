"""What every feature uses: from a call's arguments to its study, and the parts of any result."""
