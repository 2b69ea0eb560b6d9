//! What several targets share.

use std::sync::LazyLock;

use rootbound_kit::{Call, Effect, Page, Result, Settings, Tool, Toolbox};

const PAGE_BYTES: usize = 900;

/// The real tools' names and parameters. Each only pages through one text, since there is no WASI here.
static TOOLS: LazyLock<Vec<Tool<()>>> = LazyLock::new(|| {
    let stand_in = |tool: rootbound_kit::Definition| Tool {
        name: tool.name.leak(),
        description: "",
        params: tool.params,
        effect: Effect::Reads,
        run,
    };
    rootbound_files::definitions(&Settings::default()).into_iter().map(stand_in).collect()
});

fn run((): &(), call: &Call<'_>) -> Result<Page> {
    call.page_of(&"\"Zoë\" 🦀\n".repeat(200))
}

pub fn tool_name(number: u8) -> &'static str {
    TOOLS[usize::from(number) % TOOLS.len()].name
}

/// Makes a call, asserts that its answer fits the page, and returns its cursor.
pub fn call(tool: &str, arguments: &str) -> Option<String> {
    let settings = Settings { page_bytes: Some(PAGE_BYTES), ..Settings::default() };
    let output = Toolbox(&TOOLS).call(&(), &settings, tool, arguments).ok()?;
    assert!(output.text.len() <= PAGE_BYTES);
    output.cursor
}
