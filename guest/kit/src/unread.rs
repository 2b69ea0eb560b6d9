//! Formats that no tool reads. Every tool gives the same answer for one, so that none sends the agent to another.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unread {
    /// Such as `an RTF document`.
    pub format: &'static str,
    pub save_as: &'static str,
}

pub const XLSB: Unread = Unread { format: "a binary Excel workbook (XLSB)", save_as: "XLSX" };

impl Unread {
    /// By the first bytes of a file.
    pub fn of_start(head: &[u8]) -> Option<Self> {
        let (format, save_as) = match head {
            [b'{', b'\\', b'r', b't', b'f', ..] => ("an RTF document", "DOCX"),
            [b'!', b'B', b'D', b'N', ..] => ("an Outlook mailbox (PST)", "EML"),
            [b'7', b'z', 0xBC, 0xAF, ..] => ("a 7z archive", "ZIP"),
            [b'R', b'a', b'r', b'!', 0x1A, ..] => ("a RAR archive", "ZIP"),
            [0xFD, b'7', b'z', b'X', b'Z', ..] => ("an xz archive", "ZIP"),
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => ("a bzip2 archive", "ZIP"),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => ("a zstd archive", "ZIP"),
            _ => return None,
        };
        Some(Self { format, save_as })
    }

    /// For a container of the old Office formats that is no workbook. `has` finds its outermost entries by name.
    pub fn of_container(has: impl Fn(&str) -> bool) -> Self {
        let known = [
            ("WordDocument", "an old Word document (DOC)", "DOCX"),
            ("PowerPoint Document", "an old PowerPoint presentation (PPT)", "PPTX"),
            ("__properties_version1.0", "an Outlook message (MSG)", "EML"),
            ("VisioDocument", "an old Visio drawing (VSD)", "SVG"),
            ("Quill", "a Publisher document (PUB)", "DOCX"),
        ];
        let found = known.into_iter().find(|(name, ..)| has(name));
        let (_, format, save_as) = found.unwrap_or(("", "an OLE container of an unknown kind", "text"));
        Self { format, save_as }
    }

    /// Completes a sentence that starts with the file's name.
    pub fn predicate(self) -> String {
        let Self { format, save_as } = self;
        let other = if save_as == "ZIP" { "tar.gz" } else { "PDF" };
        format!("is {format}, which cannot be read. Ask for a copy that is saved as {save_as} or {other}.")
    }
}
