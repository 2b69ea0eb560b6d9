//! How much of a result each known client passes on to its model. A longer page would be cut or
//! refused there, and the model would miss text or the cursor.

use rootbound::{Sandbox, internal};

/// The most that a result may be.
#[derive(Clone, Copy)]
pub struct PageLimit {
    /// Bytes of UTF-8 text, with JSON's escapes. They are never fewer than characters or UTF-16 units.
    bytes: u64,
    lines: Option<u64>,
    /// Bytes of an image, before base64 makes it a third larger.
    image_bytes: Option<u64>,
}

/// How `clientInfo.name` or `User-Agent` starts, in lower case and with `-` for a space, and a limit a
/// little under the client's own.
const CLIENTS: &[(&[&str], PageLimit)] = &[
    (&["claude-code"], bytes(48_000)),
    // This is a connector, behind which either of its neighbours can be.
    (&["claude-user"], PageLimit { image_bytes: Some(IMAGE_IN_A_MEBIBYTE), ..bytes(48_000) }),
    (
        &["claude-ai", "anthropic/claudeai"],
        PageLimit { image_bytes: Some(IMAGE_IN_A_MEBIBYTE), ..bytes(140_000) },
    ),
    (&["gemini-cli"], bytes(39_000)),
    (&["qwen-cli"], PageLimit { lines: Some(990), ..bytes(24_000) }),
    (&["codex"], bytes(9_500)),
    (&["opencode"], PageLimit { lines: Some(1_990), ..bytes(50_000) }),
    (&["goose"], bytes(190_000)),
    (&["@cline/", "visual-studio-code", "render-harness"], bytes(7_800)),
];
const UNKNOWN_CLIENT: PageLimit = bytes(39_000);
const IMAGE_IN_A_MEBIBYTE: u64 = 740_000;
const USUAL_MAX_BYTES: u64 = 1 << 20;

const fn bytes(bytes: u64) -> PageLimit {
    PageLimit { bytes, lines: None, image_bytes: None }
}

pub fn page_limit(client: &str) -> Option<PageLimit> {
    let name = client.to_ascii_lowercase().replace(' ', "-");
    let is_meant = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    CLIENTS.iter().find(|(starts, _)| is_meant(starts)).map(|(_, limit)| *limit)
}

/// The same sandbox with results that fit the client. A cap that the operator has set on text is the last word,
/// but a known client takes no more because `maxBytes` was raised.
pub fn fit(sandbox: &Sandbox, known: Option<PageLimit>) -> Sandbox {
    let is_capped = match internal::result_caps(sandbox) {
        (None, None) => false,
        (None, Some(max_bytes)) => known.is_none() || max_bytes < USUAL_MAX_BYTES,
        (Some(_), _) => true,
    };
    let PageLimit { bytes, lines, image_bytes } = known.unwrap_or(UNKNOWN_CLIENT);
    let of_text = [("pageBytes", Some(bytes)), ("pageLines", lines)].into_iter().filter(|_| !is_capped);
    let settings =
        of_text.chain([("imageBytes", image_bytes)]).filter_map(|(name, most)| Some((name, most?)));
    settings.fold(sandbox.clone(), |sandbox, (name, most)| internal::with_setting(sandbox, name, most))
}
