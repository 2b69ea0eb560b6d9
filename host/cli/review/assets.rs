//! The page's files, embedded as they are.

macro_rules! embed {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed! {
    "index.html" "icon.svg" "base.css" "layout.css" "diff.css" "actions.js" "api.js" "calls.js" "change.js"
    "conflict.js" "content.js" "dialogs.js" "dom.js" "file.js" "files.js" "format.js" "held.js" "icons.js"
    "keys.js" "lines.js" "main.js" "notices.js" "session.js" "sidebar.js" "store.js" "visible.js"
    "words.js"
};

/// The media type and the text of the file at `path`.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let path = if path.is_empty() { "index.html" } else { path };
    let (name, text) = FILES.iter().find(|(name, _)| *name == path)?;
    let media_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((media_type, text))
}
