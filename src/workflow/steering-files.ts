// The files that act with more rights than a story has: in CI, in a deployment, in git's hooks, or on later agents.

/** Files and folders at the top of the repository or of the project. */
export const STEERING_AT_ROOT = `.github/workflows .github/actions .gitlab-ci.yml .circleci .buildkite .ci .travis.yml
  .drone.yml .woodpecker .woodpecker.yml azure-pipelines.yml bitbucket-pipelines.yml cloudbuild.yaml .husky .githooks
  deploy k8s helm terraform AGENTS.md .mcp.json`.split(/\s+/);

/** Globs for the name of a file or folder at any depth. */
export const STEERING_NAMES = `.claude CLAUDE.md CLAUDE.local.md .codex .gemini .opencode opencode.json opencode.jsonc
  Jenkinsfile Procfile *.tf fly.toml vercel.json netlify.toml render.yaml serverless.yml wrangler.toml`.split(/\s+/);
