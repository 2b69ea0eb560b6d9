//! The characters of the glyphs in an embedded TrueType font, for a file that has no other table of them.

/// The platform and encoding of the tables for Unicode's first plane: Windows, and Unicode's own.
const UNICODE_TABLES: [[u8; 4]; 2] = [[0, 3, 0, 1], [0, 0, 0, 3]];
const SEGMENTED_FORMAT: u16 = 4;
/// Radicals share their glyphs with the ideographs, which text is far more likely to mean.
const RADICALS: std::ops::RangeInclusive<u16> = 0x2E80..=0x2FDF;

/// Gives each glyph's character by its number, and 0 where there is none.
pub fn characters(font: &[u8]) -> Option<Vec<u16>> {
    let table = unicode_table(font)?;
    let length = usize::from(number(table, 6)?);
    // Four lists of that many bytes follow the header, with two spare bytes after the first.
    let [ends, starts, shifts, offsets] = [14, 16 + length, 16 + 2 * length, 16 + 3 * length];
    let (mut characters, mut next) = (Vec::new(), u16::from(b' '));
    for segment in (0..length).step_by(2) {
        let [end, start, shift, offset] =
            [ends, starts, shifts, offsets].map(|list| number(table, list + segment));
        let (end, start, shift, offset) = (end?, start?, shift?, offset?);
        // Segments are sorted, so no character is visited twice.
        for character in
            (start.max(next)..=end.min(u16::MAX - 1)).filter(|character| !RADICALS.contains(character))
        {
            let listed = offsets + segment + usize::from(offset) + 2 * usize::from(character - start);
            let unshifted = if offset == 0 { character } else { number(table, listed).unwrap_or(0) };
            let glyph = usize::from(unshifted.wrapping_add(shift));
            if unshifted != 0 && glyph != 0 {
                characters.resize(characters.len().max(glyph + 1), 0);
                if characters[glyph] == 0 {
                    characters[glyph] = character;
                }
            }
        }
        next = next.max(end.saturating_add(1));
    }
    Some(characters)
}

fn unicode_table(font: &[u8]) -> Option<&[u8]> {
    let mut directory = font.get(12..)?.as_chunks::<16>().0.iter().take(number(font, 4)?.into());
    let maps = font.get(offset(directory.find(|entry| entry.starts_with(b"cmap"))?, 8)?..)?;
    let mut entries = maps.get(4..)?.as_chunks::<8>().0.iter().take(number(maps, 2)?.into());
    let entry = entries.find(|entry| UNICODE_TABLES.iter().any(|kind| entry.starts_with(kind)))?;
    maps.get(offset(entry, 4)?..).filter(|table| number(table, 0) == Some(SEGMENTED_FORMAT))
}

fn number(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn offset(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
