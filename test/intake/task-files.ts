// A task file in each format that `import` reads, at the path where its tool keeps it.
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

export const issue = (id, title, fields = {}) =>
  JSON.stringify({ id, title, status: "open", priority: 2, issue_type: "task", ...fields });
export const link = (type, id) => ({ depends_on_id: id, type });

/** A task of Backlog.md. */
export const card = (id, title, keys = "", body = "") =>
  `---\nid: ${id}\ntitle: ${title}\nstatus: To Do\nassignee:\n  - @librarian\n${keys}${keys && "\n"}---\n\n${body}`;

export const TASK_FILES = {
  "Task Master": {
    path: ".taskmaster/tasks/tasks.json",
    text: json({
      master: {
        tasks: [
          { id: 1, title: "List the books", priority: "high", status: "done", dependencies: [], subtasks: [] },
          {
            id: 2,
            title: "Lend a book",
            description: "To members.",
            details: "For three weeks.",
            testStrategy: "Lend one twice.",
            complexityScore: 4,
            status: "in-progress",
            dependencies: [1],
            subtasks: [
              { id: 1, title: "Store loans", details: "One row each.", status: "done" },
              { id: 2, title: "Print a slip", testStrategy: "Read the slip.", status: "pending", dependencies: [1] },
            ],
          },
          { id: 3, title: "Charge fines", status: "deferred", dependencies: ["2.1"] },
        ],
      },
      kiosk: { tasks: [{ id: 1, title: "Scan a card", status: "pending" }] },
    }),
  },
  Beads: {
    path: ".beads/issues.jsonl",
    text: `${[
      issue("lib-1k", "Lend a book", {
        description: "To members.\n\n## Acceptance Criteria\n- [ ] A slip is printed",
        design: "For three weeks.",
        acceptance_criteria: "- A lent book is refused",
        priority: 0,
        created_at: "2026-03-03T10:00:00Z",
        dependencies: [link("blocks", "lib-7q"), link("parent-child", "lib-4e"), link("related", "lib-9z")],
      }),
      issue("lib-4e", "Loans", { issue_type: "epic", created_at: "2026-03-01T10:00:00Z" }),
      issue("lib-7q", "List the books", { status: "closed", created_at: "2026-03-02T10:00:00Z" }),
      issue("lib-9z", "Sell books", { status: "tombstone" }),
    ].join("\n")}\n`,
  },
  "Backlog.md": {
    path: "backlog/tasks/task-2 - Lend-a-book.md",
    text: card(
      "TASK-2",
      "Lend a book",
      "created_date: '2026-03-01 10:00'\nlabels: [desk]\ndependencies: []\npriority: high",
      `## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
To members.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 A slip is printed
- [ ] #2 A lent book is refused
<!-- AC:END -->

## Implementation Notes

Mind the holidays.
`,
    ),
  },
  "spec-kit": {
    path: "specs/001-loans/tasks.md",
    text: `# Tasks: Loans

## Phase 1: Setup

- [X] T001 Make the table of books

## Phase 2: User Story 1 - Lend a book (Priority: P1) 🎯 MVP

**Goal**: Members take books home.

**Independent Test**: A lent book is refused.

### Implementation for User Story 1

- [x] T002 [P] [US1] Store loans
- [ ] T003 [US1] Print a slip

## Parallel Opportunities

- T002 can start at once.
`,
  },
  Kiro: {
    path: ".kiro/specs/loans/tasks.md",
    text: `# Implementation Plan

- [x] 1. List the books
  - [x] 1.1 Make the table
  - [ ]* 1.2 Write a property test

- [ ] 2. Lend a book
- [x] 2.1 Store loans
  - One row each
  - _Requirements: 2.1_

- [ ] 2.2 Print a slip

- [ ] 3. Checkpoint - Ensure all tests pass

- [ ]* 4. Charge fines
`,
  },
  OpenSpec: {
    path: "openspec/changes/add-loans/tasks.md",
    text: `## 1. List the books

- [x] 1.1 Make the table

## 2. Lend a book

- [ ] 2.1 Store loans
- [ ] 2.2 Print a slip

## 3. Verification

- [ ] 3.1 Run the linter
`,
  },
  plan: {
    path: "docs/plans/loans.md",
    text: `# Loans at the desk

## Overview

The desk lends books.

## Validation Commands

- \`npm test\`

### Task 1: List the books

- [x] make the table

### Task 2: Lend a book

- [ ] store loans
- [ ] print a slip

**Done when:** A lent book is refused.

## Afterwards

- [ ] tell the members
`,
  },
  checklist: {
    path: "TODO.md",
    text: "# TODO\n\n## Desk\n\n- [x] List the books\n- [ ] Lend a book\n  - A lent book is refused\n",
  },
  "prd.json": {
    path: "prd.json",
    text: json({
      project: "library",
      userStories: [
        { id: "US-001", title: "List the books", passes: true },
        { id: "US-002", title: "Lend a book", acceptanceCriteria: ["A lent book is refused"], dependsOn: ["US-001"] },
      ],
    }),
  },
};

/** Files that release 0.1.0 imported as a prd.json or a checklist, besides some of those above. */
export const OLDER_FILES = {
  "tasks/tasks.json": json({
    tasks: [
      { id: 1, title: "Reserve a book", details: "For a week.", testStrategy: "Reserve one.", status: "pending" },
    ],
  }),
  "notes.org": "* Shelves\n- [ ] Label the shelves\n",
};
