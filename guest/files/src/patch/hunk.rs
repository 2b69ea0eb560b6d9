//! One run of lines that a patch changes, with the lines around it.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Context,
    Removed,
    Added,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub sign: Sign,
    /// Without its line feed, but with a CR if the patch has one.
    pub text: &'a str,
}

/// What `@@ -START,OLD +START,NEW @@` says. Models get all of it wrong, so it is only a hint.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub start: usize,
    pub old_count: usize,
    pub new_count: usize,
}

#[derive(Default)]
pub struct Hunk<'a> {
    /// The line of the patch at which it starts.
    pub patch_line: usize,
    pub numbers: Option<Numbers>,
    /// The envelope's `@@` lines, which the file must have above the hunk, in this order.
    pub anchors: Vec<&'a str>,
    /// What a diff has after the numbers. It only picks one of several places.
    pub heading: Option<&'a str>,
    pub lines: Vec<Line<'a>>,
    /// How many blank lines came last. They may be context, or only a gap in the patch.
    pub last_blanks: usize,
    /// Whether its counts call for more added lines than it has.
    pub lacks_added_lines: bool,
    pub is_at_end: bool,
    /// If the patch speaks of it: whether the new file ends with a line end.
    pub ends_last_line: Option<bool>,
}

impl<'a> Hunk<'a> {
    /// The lines that the file must have.
    pub fn old_lines(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().filter(|line| line.sign != Sign::Added).map(|line| line.text)
    }

    pub fn count(&self, sign: Sign) -> usize {
        self.lines.iter().filter(|line| line.sign == sign).count()
    }

    /// How many lines of context come before its first change.
    pub fn lead(&self) -> usize {
        self.lines.iter().take_while(|line| line.sign == Sign::Context).count()
    }

    /// How many of its old lines it takes to get past its last change.
    pub fn reach(&self) -> usize {
        let trail = self.lines.iter().rev().take_while(|line| line.sign == Sign::Context).count();
        (self.old_lines().count() - trail).max(self.lead())
    }
}
