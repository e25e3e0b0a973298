"""The experiments of Hu, Lu & Wang (2013). docs/paper.md states our choices."""
