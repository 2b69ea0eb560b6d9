//! The settings that travel with every call; `wit/types.wit` documents them.

use crate::{Error, Result, excerpt};

/// These keys of a grant narrow what a call may do, or promise a record of it. Only Rootbound's host can see
/// to that, and it passes none of them on.
const OF_THE_WALL: [&str; 9] =
    ["deny", "denywrite", "ask", "quota", "limits", "audit", "history", "root", "mounts"];

#[derive(Clone, Debug)]
pub struct Settings {
    pub max_bytes: usize,
    pub max_chars: Option<usize>,
    pub page_bytes: Option<usize>,
    pub page_lines: Option<usize>,
    pub image_bytes: Option<usize>,
    /// When the call began, in milliseconds since 1970.
    pub now: Option<i64>,
    pub json: bool,
    pub read_only: bool,
    /// Whether a program makes the call, whose text is not judged for slips.
    pub as_is: bool,
    /// Whether paths are spelt as on Windows.
    pub windows: bool,
    pub tools: Option<Vec<String>>,
    /// Pairs of a preopen's name and an absolute path that leads to it.
    pub aliases: Vec<(String, String)>,
    /// The names of the preopens that no call may change.
    pub read_only_roots: Vec<String>,
    /// git's `core.ignorecase`, for each preopen whose host knows it.
    pub git_ignores_case: Vec<(String, bool)>,
    /// What has been done of this call ahead, in order.
    pub parts: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_bytes: 1 << 20,
            max_chars: None,
            page_bytes: None,
            page_lines: None,
            image_bytes: None,
            now: None,
            json: false,
            read_only: false,
            as_is: false,
            windows: false,
            tools: None,
            aliases: Vec::new(),
            read_only_roots: Vec::new(),
            git_ignores_case: Vec::new(),
            parts: Vec::new(),
        }
    }
}

impl Settings {
    /// Of two values for one name, the later wins.
    pub fn parse(pairs: &[(String, String)]) -> Result<Self> {
        let mut settings = Self::default();
        for (name, value) in pairs {
            let wrong = |wanted| {
                Error::invalid(format!("the setting {name} must be {wanted}, not {}", excerpt(value)))
            };
            let flag = || value.parse::<bool>().map_err(|_| wrong("true or false"));
            // Far more than fits in a 32-bit memory, and low enough that sums cannot overflow.
            let count = || match value.parse::<u64>() {
                Ok(count @ 1..) => Ok(count.min(1 << 30) as usize),
                _ => Err(wrong("a positive whole number")),
            };
            match name.as_str() {
                "maxBytes" => settings.max_bytes = count()?,
                "maxChars" => settings.max_chars = Some(count()?),
                "pageBytes" => settings.page_bytes = Some(count()?),
                "pageLines" => settings.page_lines = Some(count()?),
                "imageBytes" => settings.image_bytes = Some(count()?),
                "now" => settings.now = Some(value.parse().map_err(|_| wrong("a whole number"))?),
                "part" => settings.parts.push(value.clone()),
                "json" => settings.json = flag()?,
                "readOnly" => settings.read_only = flag()?,
                "asIs" => settings.as_is = flag()?,
                "windows" => settings.windows = flag()?,
                "tools" => settings.tools = Some(value.split(',').map(|tool| tool.trim().into()).collect()),
                _ if is_of_the_wall(name) => {
                    return Err(Error::invalid(format!(
                        "the setting {} cannot be enforced by a component, so no call is made with it. Use \
                         Rootbound's own host, or its Python or Node package.",
                        excerpt(name)
                    )));
                }
                _ => match name.split_once(':') {
                    Some(("alias", root)) => settings.aliases.push((root.into(), value.clone())),
                    Some(("readOnly", root)) if flag()? => settings.read_only_roots.push(root.into()),
                    Some(("ignoreCase", root)) => settings.git_ignores_case.push((root.into(), flag()?)),
                    _ => {}
                },
            }
        }
        Ok(settings)
    }

    /// Refuses content that is too large for one write.
    pub fn check_write_size(&self, what: &str, size: usize) -> Result<()> {
        if size <= self.max_bytes {
            return Ok(());
        }
        let most = self.max_bytes;
        let message = format!(
            "{what} is {size} bytes and one call takes at most {most} (maxBytes). Send less at a time."
        );
        Err(Error::new(crate::Code::TOO_LARGE, message))
    }
}

/// `deny_write` and `limits.timeoutMs` count too.
fn is_of_the_wall(name: &str) -> bool {
    let key = name.split(['.', ':']).next().unwrap_or_default();
    OF_THE_WALL.contains(&key.to_ascii_lowercase().replace(['_', '-'], "").as_str())
}
