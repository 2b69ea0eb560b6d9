//! What the built-in guards cover. `rootbound check` prints these lists.
//!
//! A pattern is in lower case and matches the end of a path, at any depth. `*` stands for any part of a
//! name, and `**` for any number of folders.

/// Secrets, which are hidden. A pattern names a folder if it ends in a slash, and otherwise a file, so a
/// virtual environment in a folder `.env` is no secret.
#[rustfmt::skip]
pub const SECRETS: &[&str] = &[
    // Settings of a deployment
    ".env*", "*.env", ".dev.vars*", "wp-config.php", "local.settings.json", "*.tfvars", "*.tfvars.json", "*.tfstate",
    "*.tfstate.*", "#.env*", ".flaskenv", ".env.d/", ".envs/.*/", "secrets", ".secrets", ".secrets/", "credentials",
    // Keys and their stores
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks",
    "*.keystore", "*.keytab", "*.kdbx", "*.keychain-db", "*.ovpn", ".ssh/", ".gnupg/", ".password-store/",
    "ssh_host_*_key", "deploy_key",
    // Logins that programs save
    ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".vault-token", ".s3cfg", ".boto",
    ".terraformrc", "rclone.conf", "kubeconfig", "*.kubeconfig", ".dockercfg", ".docker/config.json", "gh/hosts.yml",
    ".aws/", ".azure/", ".kube/", ".config/gcloud/", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json",
    "token.json", "*credentials.json", "client_secret*.json", "*service-account*.json", "*service_account*.json",
    "*serviceaccount*.json", "*-adminsdk-*.json", ".bash_history", ".zsh_history",
    ".psql_history", ".mysql_history", ".m2/settings.xml", ".composer/auth.json", ".config/composer/auth.json", ".hg/hgrc",
    // git's settings, which hold tokens in URLs
    ".git-credentials", ".gitconfig", ".config/git/config", "*.git/config", "*.git/config.*", ".bare/config",
    "*.git/modules/**/config", "*.git/worktrees/*/config.worktree",
];

/// Files that are secrets too, unless they have one of the `SOURCE_ENDINGS`.
pub const SECRETS_UNLESS_SOURCE: &[&str] =
    &["secret.*", "secrets.*", ".secrets.*", "credentials.*", "*.env.*", "secrets/**/*", "credentials/**/*"];

/// Code and its documents, which speak of secrets and hold none.
#[rustfmt::skip]
pub const SOURCE_ENDINGS: &[&str] = &[
    "py", "pyi", "pyc", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "map", "vue", "svelte", "go", "rs", "java",
    "class", "kt", "scala", "groovy", "clj", "swift", "m", "c", "h", "cc", "cpp", "hpp", "cs", "fs", "rb", "erb", "php",
    "pl", "pm", "lua", "ex", "exs", "erl", "hs", "ml", "dart", "zig", "proto", "graphql", "tf", "nix", "bazel", "html",
    "css", "scss", "svg", "md", "mdx", "rst", "adoc",
];

/// Samples, public keys and the usual files of a package, which are not secrets whatever else they match.
#[rustfmt::skip]
pub const NOT_SECRETS: &[&str] = &[
    "*example", "*sample", "*template", "*.dist", "*.tmpl", "*.tpl", "*example.env", "*sample.env", "*template.env",
    "*.example.json", "*.example.yaml", "*.example.yml", "*.example.toml", "*.example.tfvars", "*.sample.json",
    "*.sample.yaml", "*.sample.yml", "templates/secret*.yaml", "*.pub", "cacert.pem",
    "*.d.ts", "*_test.go", ".gitkeep", ".gitignore", "package.json", "tsconfig.json", "cargo.toml", "go.mod",
    "pyproject.toml", "locales/*/*.json", "i18n/*/*.json",
];

/// A secret's backup is one too.
pub const BACKUP_ENDINGS: &[&str] = &["~", ".bak", ".backup", ".old", ".orig", ".save"];

/// What git, editors, agents and shells run by themselves, or take their permissions from. It can be read but
/// not changed. A pattern names a file, or a folder with all that it holds.
#[rustfmt::skip]
pub const RUN_UNASKED: &[&str] = &[
    // git, and the programs that install its hooks
    ".git", ".bare", "*.git/hooks", ".gitconfig", ".config/git", ".githooks", ".husky", ".pre-commit-config.yaml",
    ".huskyrc*", "lefthook.*", "lefthook-local.*", ".lefthook*", ".simple-git-hooks.*", ".hg",
    // Editors
    ".vscode", "*.code-workspace", ".devcontainer", ".devcontainer.json", ".idea", ".zed", ".vimrc", ".exrc", ".nvimrc",
    ".nvim.lua", ".config/nvim", ".dir-locals.el", ".emacs", ".emacs.d", ".vim", ".lazy.lua", ".helix", ".config/zed",
    "code/user/settings.json", "code/user/tasks.json", "code/user/mcp.json",
    // Agents
    ".mcp.json", ".claude", ".claude.json", "claude_desktop_config.json", ".codex", ".cursor", ".gemini", ".qwen",
    "opencode.json", "opencode.jsonc", ".opencode", ".roo", ".roomodes", ".windsurf", ".continue", ".kiro", ".amazonq",
    ".aider.conf.yml", ".clinerules/hooks", ".github/hooks", ".kilocode", ".junie/mcp", ".trae", ".factory", ".copilot",
    ".augment", ".crush.json",
    // Shells and logins
    ".envrc", ".direnv", ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".zshrc",
    ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".cshrc", ".tcshrc", ".kshrc", ".config/fish", ".tmux.conf",
    "microsoft.*_profile.ps1", "*powershell/profile.ps1", ".xprofile", ".xinitrc", ".config/autostart", ".config/systemd",
    "library/launchagents", ".bashrc.*", ".zshrc.*", ".gdbinit",
];

/// An agent's instructions stay writable, though its settings folder often links to them.
pub const INSTRUCTIONS: &[&str] = &["agents.md", "claude.md", "gemini.md"];

/// Each folder in here is a checkout of its own, and no part of the agent's settings.
pub const WORKTREES: &str = ".claude/worktrees/";

/// At the top of a root, these hide what they list.
#[rustfmt::skip]
pub const IGNORE_FILES: &[&str] = &[
    ".aiignore", ".aiexclude", ".agentignore", ".claudeignore", ".clineignore", ".cursorignore", ".geminiignore",
    ".rooignore",
];

/// Folders of installed packages. What is in them can be installed again, and no program opens it as a project.
pub const INSTALLED: &[&str] = &["node_modules", "site-packages"];
