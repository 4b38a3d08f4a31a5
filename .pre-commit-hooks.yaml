- id: burnish
  name: burnish
  description: Fails a change that adds a finding of medium severity or above, or makes one worse.
  entry: burnish score --force-exclude
  args: [--since=HEAD, --fail-on=medium]
  language: python
  types_or: [python, jupyter]
  # One run already uses every core.
  require_serial: true
  # Otherwise a suppression that a passing change adds would be named to no one.
  verbose: true
  minimum_pre_commit_version: "2.9.2"
