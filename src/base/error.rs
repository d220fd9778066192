//! The crate's error type, and its rendering for a terminal.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic};

use super::source::SourceSpan;
use super::text::truncate_text;

/// A result whose error is this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Longer lines are not quoted, because a file that is one huge line would flood the terminal.
const MAX_QUOTED_LINE: usize = 1200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    BadInput,
    /// Incompatible values. A sweep records this as an infeasible row; elsewhere it is bad input.
    Infeasible,
    Failed,
    Interrupted,
    /// The reader closed the pipe, which is not a failure.
    BrokenPipe,
}

/// An error, with its source location and a hint on how to fix it where those are known.
#[derive(Clone, Debug)]
pub struct Error(Box<ErrorInner>);

#[derive(Clone, Debug)]
struct ErrorInner {
    kind: Kind,
    message: String,
    hint: Option<String>,
    span: Option<SourceSpan>,
    cause: Option<Arc<Cause>>,
}

/// A cause is never modified, so a panic cannot leave it inconsistent.
type Cause = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

impl Error {
    pub(crate) fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self(Box::new(ErrorInner {
            kind,
            message: message.into(),
            hint: None,
            span: None,
            cause: None,
        }))
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(Kind::BadInput, message)
    }

    pub(crate) fn infeasible(message: impl Into<String>) -> Self {
        Self::new(Kind::Infeasible, message)
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(Kind::Failed, message)
    }

    pub(crate) fn io(
        action: &str,
        path: &Path,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        let mut error = Self::failed(format!("cannot {action} {}: {cause}", path.display()));
        error.0.cause = Some(Arc::new(AssertUnwindSafe(Box::new(cause))));
        error
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Sets the source span, unless the error already has one, which would be more precise.
    pub(crate) fn at(mut self, span: &SourceSpan) -> Self {
        self.0.span.get_or_insert_with(|| span.clone());
        self
    }

    pub(crate) fn maybe_at(self, span: Option<&SourceSpan>) -> Self {
        match span {
            Some(span) => self.at(span),
            None => self,
        }
    }

    pub(crate) fn with_kind(mut self, kind: Kind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn with_context(mut self, context: &str) -> Self {
        self.0.message = format!("{} ({context})", self.0.message);
        self
    }

    pub(crate) fn kind(&self) -> Kind {
        self.0.kind
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether the input is at fault, rather than the machine or the file system.
    pub fn is_bad_input(&self) -> bool {
        matches!(self.0.kind, Kind::BadInput | Kind::Infeasible)
    }

    /// Whether the work ended early because it was cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.kind == Kind::Interrupted
    }

    /// The message as the command prints it, without colours. It quotes the input that is at fault.
    pub fn report(&self) -> String {
        self.render(false).trim_end().to_owned()
    }

    /// Renders the error for a terminal, quoting the source line and underlining the span.
    pub(crate) fn render(&self, color: bool) -> String {
        // Invalid UTF-8 may be the cause, and a rejected file's warnings are not otherwise shown.
        let warning = self.0.span.as_ref().and_then(|span| span.source.warning());
        warning.map_or(String::new(), |it| format!("warning: {it}\n")) + &self.render_snippet(color)
    }

    fn render_snippet(&self, color: bool) -> String {
        let ErrorInner { message, hint, span, .. } = &*self.0;
        let Some(span) = span.as_ref().filter(|it| it.is_quotable(MAX_QUOTED_LINE)) else {
            return format!("error: {self}\n");
        };
        let mut diagnostic = MietteDiagnostic::new(truncate_text(message, 600))
            .with_label(LabeledSpan::underline(span.range_in_first_line()));
        diagnostic.help.clone_from(hint);
        let report = miette::Report::new(diagnostic).with_source_code(span.clone());
        let mut theme =
            if color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        theme.characters.error = "error:".into();
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
        let mut out = String::new();
        match handler.render_report(&mut out, report.as_ref()) {
            Ok(()) => out.trim_start().to_owned(),
            Err(_) => format!("error: {self}\n"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(span) = &self.0.span {
            write!(f, "{span}: ")?;
        }
        f.write_str(&truncate_text(&self.0.message, 600))?;
        match &self.0.hint {
            Some(hint) => write!(f, "\n  help: {hint}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.cause.as_ref()?.0.as_ref())
    }
}

/// Adds the action and the path to a file-system error.
pub trait IoContext<T> {
    fn io_context(self, action: &str, path: &Path) -> Result<T>;
}

impl<T, E: std::error::Error + Send + Sync + 'static> IoContext<T> for std::result::Result<T, E> {
    fn io_context(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, cause))
    }
}
