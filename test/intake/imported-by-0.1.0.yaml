# What release 0.1.0 wrote when it imported the files of task-files.ts, all but the first two. Never edit it.
stories:
  - id: S-001
    title: "#1 A slip is printed"
    status: uat
    notes: 'Listed under "Acceptance Criteria".'
    source: "tasks # @ff6533ea.0f17"
  - id: S-002
    title: "#2 A lent book is refused"
    status: todo
    notes: 'Listed under "Acceptance Criteria".'
    source: "tasks # @6b1b2388.0f17"
  - id: S-003
    title: "Make the table of books"
    status: uat
    notes: 'Listed under "Phase 1: Setup".'
    source: "Tasks: Loans #T001 @9cf0dd62.4940"
  - id: S-004
    title: "[P] [US1] Store loans"
    status: uat
    notes: 'Listed under "Implementation for User Story 1".'
    source: "Tasks: Loans #T002 @757f7963.4940"
  - id: S-005
    title: "[US1] Print a slip"
    status: todo
    notes: 'Listed under "Implementation for User Story 1".'
    source: "Tasks: Loans #T003 @801392d8.4940"
  - id: S-006
    title: "1. List the books"
    status: uat
    acceptance:
      - "1.1 Make the table"
      - "* 1.2 Write a property test"
    source: "Implementation Plan # @9f1b7735.bddb"
  - id: S-007
    title: "2. Lend a book"
    status: todo
    source: "Implementation Plan # @a42d95b8.bddb"
  - id: S-008
    title: "2.1 Store loans"
    status: uat
    acceptance:
      - "One row each"
      - "_Requirements: 2.1_"
    source: "Implementation Plan #2.1 @3b6f223c.bddb"
  - id: S-009
    title: "2.2 Print a slip"
    status: todo
    source: "Implementation Plan #2.2 @5b89513c.bddb"
  - id: S-010
    title: "3. Checkpoint - Ensure all tests pass"
    status: todo
    source: "Implementation Plan # @9ac46ca2.bddb"
  - id: S-011
    title: "* 4. Charge fines"
    status: todo
    source: "Implementation Plan # @bd43e8f4.bddb"
  - id: S-012
    title: "1.1 Make the table"
    status: uat
    notes: 'Listed under "1. List the books".'
    source: "tasks #1.1 @559bb486.f3af"
  - id: S-013
    title: "2.1 Store loans"
    status: todo
    notes: 'Listed under "2. Lend a book".'
    source: "tasks #2.1 @3b6f223c.f3af"
  - id: S-014
    title: "2.2 Print a slip"
    status: todo
    notes: 'Listed under "2. Lend a book".'
    source: "tasks #2.2 @5b89513c.f3af"
  - id: S-015
    title: "3.1 Run the linter"
    status: todo
    notes: 'Listed under "3. Verification".'
    source: "tasks #3.1 @095058fc.f3af"
  - id: S-016
    title: "make the table"
    status: uat
    notes: 'Listed under "Task 1: List the books".'
    source: "Loans at the desk # @f49e1552.05e7"
  - id: S-017
    title: "store loans"
    status: todo
    notes: 'Listed under "Task 2: Lend a book".'
    source: "Loans at the desk # @548702b1.05e7"
  - id: S-018
    title: "print a slip"
    status: todo
    notes: 'Listed under "Task 2: Lend a book".'
    source: "Loans at the desk # @5ec99f5c.05e7"
  - id: S-019
    title: "tell the members"
    status: todo
    notes: 'Listed under "Afterwards".'
    source: "Loans at the desk # @a8bad49b.05e7"
  - id: S-020
    title: "List the books"
    status: uat
    notes: 'Listed under "Desk".'
    source: "TODO # @4a5755d3.9b44"
  - id: S-021
    title: "Lend a book"
    status: todo
    acceptance:
      - "A lent book is refused"
    notes: 'Listed under "Desk".'
    source: "TODO # @cc21ec22.9b44"
  - id: S-022
    title: "List the books"
    status: uat
    source: "library #US-001 @4a5755d3.1741"
  - id: S-023
    title: "Lend a book"
    status: todo
    requires: [S-022]
    acceptance:
      - "A lent book is refused"
    source: "library #US-002 @cc21ec22.1741"
  - id: S-024
    title: "Reserve a book"
    status: todo
    source: "tasks #1 @632dced7.691b"
  - id: S-025
    title: "Label the shelves"
    status: todo
    source: "tasks # @f533150e.01dc"
