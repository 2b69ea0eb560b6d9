//! The content of a gz file, which may have several members. flate2's own reader for those refuses the zeros
//! with which some tar programs pad the file.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

const BUFFER: usize = 64 << 10;

/// There is no decoder after the last member.
pub struct Members<'a>(Option<GzDecoder<BufReader<&'a mut dyn Read>>>);

impl<'a> Members<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(BUFFER, source))))
    }
}

impl Read for Members<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            let count = member.read(buffer)?;
            if count > 0 {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Returns whether anything follows them.
fn skip_zeros(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = source.fill_buf()?;
        let zeros = bytes.iter().take_while(|byte| **byte == 0).count();
        if zeros == 0 {
            return Ok(!bytes.is_empty());
        }
        source.consume(zeros);
    }
}
