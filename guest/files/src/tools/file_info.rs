use std::time::{Duration, UNIX_EPOCH};

use rootbound_kit::{Call, Code, Effect, Page, Record, Result, Tool, arguments};

use crate::fs::{Kind, Roots};
use crate::read::inspect;
use crate::text::Format;

/// The first second of the year 10000, which RFC 3339 cannot write.
const END_OF_DATES: u64 = 253_402_300_800;

arguments! {
    struct Arguments<'a> {
        /// Relative to the root
        path: &'a str,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "file_info",
    description: "Get a path's kind, size and time, and a file's lines, encoding, line ends and SHA-256 hash. Use it \
        before reading a file that may be large, or to get a hash for if_hash.",
    params: Arguments::PARAMS,
    effect: Effect::Reads,
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { path } = call.arguments();
    if roots.main().is_none() && roots.locate_below_top(path)?.is_none() {
        return call.page_of("kind: dir\n");
    }
    let place = roots.locate(path)?;
    let own = place.lstat()?;
    let stat = place.try_stat()?.unwrap_or(own);
    let mut fields = vec![("kind", Kind::of(&stat).word().to_owned())];
    if Kind::of(&own) == Kind::Link {
        fields.push(("link", if Kind::of(&stat) == Kind::Link { "dangling" } else { "followed" }.into()));
    }
    if let Some(time) = stat.data_modification_timestamp.filter(|time| time.seconds < END_OF_DATES) {
        let time = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(time.seconds));
        fields.push(("modified", time.to_string()));
    }
    let mut note = None;
    if Kind::of(&stat) == Kind::File {
        fields.push(("size", stat.size.to_string()));
        match inspect(&place.open_file()?) {
            Ok(details) => {
                match details.format {
                    Format::Binary(binary) => fields.push(("type", binary.media_type.into())),
                    Format::Text(text) => fields.extend([
                        ("lines", details.lines.to_string()),
                        (
                            "encoding",
                            [text.codec.name(), if text.guessed { " (a guess)" } else { "" }].concat(),
                        ),
                        ("line_ends", details.line_ends.into()),
                    ]),
                }
                fields.push(("hash", details.hash));
            }
            Err(error) if error.code == Code::TOO_LARGE => note = Some(error.message),
            Err(error) => return Err(error),
        }
    }
    let text: String = fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
    Ok(call.page_of(&text)?.with_note(note))
}
