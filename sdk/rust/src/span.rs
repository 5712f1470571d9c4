//! Spans that end when they are dropped.

use crate::{telemetry, types::Pair};
use std::fmt::Display;

/// A timed piece of the call's trace, which ends when it is dropped. It does nothing if the call is not
/// traced. Host functions appear under the newest span that is open.
#[must_use = "a span ends when it is dropped"]
pub struct Span {
    handle: u32,
    attrs: Vec<Pair>,
    failure: String,
}

impl Span {
    /// Starts a span under the call.
    pub fn start(name: &str) -> Span {
        Span::under(0, name)
    }

    /// Starts a span under this one.
    pub fn child(&self, name: &str) -> Span {
        Span::under(self.handle, name)
    }

    fn under(parent: u32, name: &str) -> Span {
        let handle = telemetry::start_span(name, parent, &[]).unwrap_or(0);
        Span { handle, attrs: Vec::new(), failure: String::new() }
    }

    /// Adds an attribute.
    pub fn set(&mut self, key: &str, value: impl Display) {
        if self.handle != 0 {
            self.attrs.push(Pair { key: key.into(), value: value.to_string() });
        }
    }

    /// Ends the span as failed. The error's text is exported.
    pub fn fail(mut self, error: impl Display) {
        self.failure = error.to_string();
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        if self.handle != 0 {
            // It fails only once the call has ended.
            let _ = telemetry::end_span(self.handle, &self.attrs, &self.failure);
        }
    }
}
