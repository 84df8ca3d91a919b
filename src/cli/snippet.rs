//! Findings with their source line, drawn by miette.
//!
//! miette is given only a short window of one line. It is slow on a large file, and fails past
//! column 65,535.

use std::fmt::{self, Display};
use std::ops::Range;

use acc_reach::internal::{Diagnostic, Failure, Location, Severity, inert};
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents,
};

/// How many bytes are shown before the span, of it, and after it.
const WINDOW: usize = 70;
/// The columns that a line number, its border and two ellipses take.
const MARGINS: usize = 12;

/// What a stream can show.
#[derive(Clone, Copy)]
pub struct Screen {
    pub has_colour: bool,
    /// None for a file or a pipe.
    pub columns: Option<usize>,
}

#[derive(Debug)]
struct Window {
    name: String,
    text: String,
    span: SourceSpan,
    line: usize,
    column: usize,
}

/// The bytes of a line that are shown, and those among them that are underlined.
struct Cut {
    shown: Range<usize>,
    marked: Range<usize>,
}

/// A line that wrapped would part from its underline, so it is cut to the screen.
fn cut(location: &Location, line: &Range<usize>, screen: Screen) -> Cut {
    let text = &location.file.text;
    let width = match screen.columns {
        Some(columns) => columns.saturating_sub(MARGINS).max(20),
        None => 3 * WINDOW,
    };

    let start = location.span.start;
    let furthest_end = line.end.min(start + WINDOW.min(width));
    let end = text.floor_char_boundary(location.span.end.min(furthest_end));
    let end = end.max(start);

    // What follows the mark takes at most half of the room, unless little comes before it.
    let room = width - (end - start);
    let kept_for_trail = line.end.saturating_sub(end).min(room / 2);
    let lead = (room - kept_for_trail).min(WINDOW);
    let from = text.ceil_char_boundary(start.saturating_sub(lead).max(line.start));
    let trail = (room - start.saturating_sub(from)).min(WINDOW);
    let to = text.floor_char_boundary((end + trail).min(line.end));
    Cut {
        shown: from..to.max(end),
        marked: start..end,
    }
}

impl Window {
    fn around(location: &Location, screen: Screen) -> Window {
        let text = &location.file.text;
        let line = location.file.line_around(location.span.start);
        let Cut { shown, marked } = cut(location, &line, screen);
        let opening = if shown.start > line.start { "…" } else { "" };
        let closing = if shown.end < line.end { "…" } else { "" };

        // Escaping changes lengths, so the mark is measured after it.
        let before = inert(&format!("{opening}{}", &text[shown.start..marked.start]));
        let after = &text[marked.end..shown.end];
        let marked = inert(&text[marked]);
        let shown = inert(&format!("{before}{marked}{after}{closing}"));
        let first = shown.floor_char_boundary(before.len());
        let last = shown.floor_char_boundary(before.len() + marked.len());

        let position = location.start();
        Window {
            name: inert(&location.file.name),
            text: shown,
            span: (first..last).into(),
            line: position.line - 1,
            column: position.column - 1,
        }
    }
}

impl SourceCode for Window {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = SourceSpan::from(0..self.text.len());
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            self.text.as_bytes(),
            whole,
            self.line,
            self.column,
            1,
        )))
    }
}

#[derive(Debug)]
struct Shown {
    code: Option<String>,
    severity: Severity,
    message: String,
    help: String,
    window: Option<Window>,
}

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Shown {}

impl miette::Diagnostic for Shown {
    fn code<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(self.code.as_ref()?))
    }

    fn severity(&self) -> Option<miette::Severity> {
        match self.severity {
            Severity::Error => Some(miette::Severity::Error),
            Severity::Warning => Some(miette::Severity::Warning),
        }
    }

    fn help<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(&self.help))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.window.as_ref().map(|window| window as &dyn SourceCode)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.window.iter().map(|window| {
            LabeledSpan::new_primary_with_span(None, window.span)
        })))
    }
}

impl Shown {
    fn error(message: &str, help: &str) -> Shown {
        Shown {
            code: None,
            severity: Severity::Error,
            message: inert(message),
            help: inert(help),
            window: None,
        }
    }

    fn point_at(&mut self, location: &Location, screen: Screen) {
        let window = Window::around(location, screen);
        if !window.text.is_empty() {
            self.window = Some(window);
            return;
        }
        // An empty line has nothing to point at, so its place goes into the message.
        let file = &location.file;
        let is_placed = file.text.is_empty() && self.message.contains(&file.name);
        if !is_placed {
            self.message = inert(&format!("{location}: {}", self.message));
        }
    }

    fn draw(&self, screen: Screen) -> String {
        let theme = if screen.has_colour {
            GraphicalTheme::unicode()
        } else {
            GraphicalTheme::unicode_nocolor()
        };
        let mut text = String::new();
        // Wrapping could start a line with the user's text, which a CI runner might obey.
        _ = GraphicalReportHandler::new_themed(theme)
            .with_wrap_lines(false)
            .with_links(false)
            .render_report(&mut text, self);
        text
    }
}

pub fn failure(failure: &Failure, screen: Screen) -> String {
    let mut shown = Shown::error(&failure.message, &failure.help);
    if let Some(location) = &failure.location {
        shown.point_at(location, screen);
    }
    shown.draw(screen)
}

pub fn findings(findings: &[Diagnostic], screen: Screen) -> String {
    let mut text = String::new();
    for finding in findings {
        let code = format!("{}[{}]", finding.severity.name(), finding.rule.id());
        let mut shown = Shown {
            code: Some(code),
            severity: finding.severity,
            ..Shown::error(&finding.message, &finding.help)
        };
        shown.point_at(&finding.location, screen);

        // The blank line goes between findings, and not under each one's code.
        text += &shown.draw(screen).replacen("\n\n", "\n", 1);
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use acc_reach::internal::SourceFile;

    use super::*;

    #[test]
    fn a_long_line_is_cut_to_the_terminal_around_its_mark() {
        for (before, after) in [(0, 200), (200, 0), (200, 200), (3, 3)] {
            let text = format!("{}MARK{}", "a".repeat(before), "b".repeat(after));
            let file = SourceFile::new("api.yaml".into(), "api.yaml".into(), text);
            let location = Location {
                file,
                span: before..before + 4,
                pointer: String::new(),
            };
            let drawn = failure(
                &Failure::at(location, "bad", "fix"),
                Screen {
                    has_colour: false,
                    columns: Some(60),
                },
            );
            assert!(
                drawn.contains("MARK") && drawn.lines().all(|line| line.chars().count() <= 60),
                "{drawn}"
            );
        }
    }
}
