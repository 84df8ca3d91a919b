//! Findings with their source line, drawn by miette.
//!
//! miette is given only a short window of one line. It is slow on a large file, and fails past column 65,535.

use std::fmt::{self, Display};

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

impl Window {
    /// A line that wrapped would part from its underline, so it is cut to the screen.
    fn around(location: &Location, screen: Screen) -> Window {
        let (text, start) = (&location.file.text, location.span.start);
        let line = location.file.line_around(start);
        let width = screen.columns.map_or(3 * WINDOW, |columns| {
            columns.saturating_sub(MARGINS).max(20)
        });
        let end = text
            .floor_char_boundary(
                location
                    .span
                    .end
                    .min(line.end)
                    .min(start + WINDOW.min(width)),
            )
            .max(start);
        let room = width - (end - start);
        let lead = (room - line.end.saturating_sub(end).min(room / 2)).min(WINDOW);
        let from = text.ceil_char_boundary(start.saturating_sub(lead).max(line.start));
        let trail = (room - start.saturating_sub(from)).min(WINDOW);
        let to = text
            .floor_char_boundary((end + trail).min(line.end))
            .max(end);
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        let (before, marked) = (
            inert(&format!("{}{}", cut(from > line.start), &text[from..start])),
            inert(&text[start..end]),
        );
        let shown = inert(&format!(
            "{before}{marked}{}{}",
            &text[end..to],
            cut(to < line.end)
        ));
        let (first, last) = (
            shown.floor_char_boundary(before.len()),
            shown.floor_char_boundary(before.len() + marked.len()),
        );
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
        self.code
            .as_ref()
            .map(|code| Box::new(code) as Box<dyn Display>)
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.severity == Severity::Error {
            miette::Severity::Error
        } else {
            miette::Severity::Warning
        })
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

fn draw(
    code: Option<String>,
    severity: Severity,
    (message, help): (&str, &str),
    location: Option<&Location>,
    screen: Screen,
) -> String {
    let theme = if screen.has_colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let window = location.map(|location| Window::around(location, screen));
    // An empty line has nothing to point at, so its place goes into the message.
    let place = location.filter(|location| {
        !location.file.text.is_empty() || !message.contains(&location.file.name)
    });
    let place = place
        .filter(|_| window.as_ref().is_some_and(|window| window.text.is_empty()))
        .map(|location| format!("{location}: "))
        .unwrap_or_default();
    let shown = Shown {
        code,
        severity,
        message: inert(&(place + message)),
        help: inert(help),
        window: window.filter(|window| !window.text.is_empty()),
    };
    let mut text = String::new();
    // Wrapping could start a line with the user's text, which a CI runner might obey.
    _ = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .with_links(false)
        .render_report(&mut text, &shown);
    text.replacen("\n\n", "\n", usize::from(shown.code.is_some()))
}

pub fn failure(failure: &Failure, screen: Screen) -> String {
    draw(
        None,
        Severity::Error,
        (&failure.message, &failure.help),
        failure.location.as_ref(),
        screen,
    )
}

pub fn findings(findings: &[Diagnostic], screen: Screen) -> String {
    let one = |finding: &Diagnostic| {
        let code = format!("{}[{}]", finding.severity.name(), finding.rule.id());
        draw(
            Some(code),
            finding.severity,
            (&finding.message, &finding.help),
            Some(&finding.location),
            screen,
        ) + "\n"
    };
    findings.iter().map(one).collect()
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
