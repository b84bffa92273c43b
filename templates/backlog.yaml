# The stories that ralph-tui builds. Edit this file at any time, or run `ralph-tui add TITLE`.
# A story looks like this, and needs only its id and title:
#
#   - id: S-001                  # ids that start with B- are bugs, which go first
#     title: "Export orders as CSV"
#     status: todo               # the loop takes it as far as uat; you accept it
#     priority: 50               # higher goes first
#     complexity: low            # trivial, low, medium or high: chooses the models
#     requires: []               # stories that must land first
#     acceptance:
#       - "Commas in names are quoted"
#     testing:
#       - "command: npm test -- export"

project: my-project

stories:
