//! Which way a character is written, as far as reports and PDF lines need to know.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    LeftToRight,
    RightToLeft,
}

impl Direction {
    /// `None` for spaces and punctuation, which follow their neighbours. Digits run left to right
    /// in every script.
    pub fn of(character: char) -> Option<Self> {
        // The blocks that Unicode sets aside for Hebrew, Arabic and the other right-to-left scripts.
        let in_block = matches!(
            u32::from(character),
            0x590..=0x8FF | 0xFB1D..=0xFDFF | 0xFE70..=0xFEFC | 0x10800..=0x10FFF | 0x1E800..=0x1EFFF
        );
        if in_block && !character.is_numeric() {
            return Some(Self::RightToLeft);
        }
        character.is_alphanumeric().then_some(Self::LeftToRight)
    }

    /// The direction of a paragraph, which its first letter decides.
    pub fn of_paragraph(text: &str) -> Self {
        text.chars()
            .filter(|character| !character.is_numeric())
            .find_map(Self::of)
            .unwrap_or(Self::LeftToRight)
    }
}
