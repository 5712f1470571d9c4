//! The request and the response of an HTTP call.

use crate::{http, http_handler, Error};
use std::io;

/// A request's head. [`Request::body`] reads the rest.
pub type Request = http_handler::Request;

impl Request {
    /// The path as it was sent, less the plugin's prefix. It is empty if that is not UTF-8.
    pub fn path(&self) -> &str {
        self.target_part(0)
    }

    /// What follows the question mark, still encoded. It is empty if that is not UTF-8.
    pub fn query(&self) -> &str {
        self.target_part(1)
    }

    fn target_part(&self, n: usize) -> &str {
        let part = self.target.splitn(2, |&byte| byte == b'?').nth(n);
        std::str::from_utf8(part.unwrap_or_default()).unwrap_or_default()
    }

    /// The first value of a header, if it is UTF-8.
    pub fn header(&self, name: &str) -> Option<&str> {
        let field = self.headers.iter().find(|field| field.name.eq_ignore_ascii_case(name))?;
        std::str::from_utf8(&field.value).ok()
    }

    /// Reads the body as it arrives.
    pub fn body(&self) -> Body {
        Body(())
    }

    /// Reads what is left of the body.
    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        io::Read::read_to_end(&mut self.body(), &mut bytes)?;
        Ok(bytes)
    }
}

/// A request's body. Each read calls the host.
pub struct Body(());

impl io::Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            let chunk = http::read(buffer.len() as u32)?;
            if chunk.end || !chunk.data.is_empty() {
                buffer[..chunk.data.len()].copy_from_slice(&chunk.data);
                return Ok(chunk.data.len());
            }
        }
        Ok(0)
    }
}

/// What an HTTP handler answers.
#[derive(Debug)]
pub struct Response(pub(crate) http::Part);

impl Response {
    /// A response with no headers and no body.
    pub fn new(status: u16) -> Self {
        Self(http::Part { head: Some(http::Head { status, headers: Vec::new() }), body: Vec::new() })
    }

    /// Plain text, with the status 200.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(200).header("Content-Type", "text/plain; charset=utf-8").body(text.into())
    }

    /// Replaces the status.
    pub fn status(mut self, status: u16) -> Self {
        self.head().status = status;
        self
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: impl Into<Vec<u8>>) -> Self {
        self.head().headers.push(http::Field { name: name.into(), value: value.into() });
        self
    }

    /// Replaces the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.0.body = body.into();
        self
    }

    /// Sends the response so far, and returns a writer for the rest of its body.
    pub fn stream(self) -> Result<BodyWriter, Error> {
        http::send(&self.0, false).map(BodyWriter)
    }

    fn head(&mut self) -> &mut http::Head {
        self.0.head.as_mut().expect("the response's head has been sent")
    }
}

/// The body of a response whose head has gone. Each write calls the host.
pub struct BodyWriter(());

impl BodyWriter {
    /// Returns what the handler must return.
    pub fn finish(self) -> Response {
        Response(http::Part::default())
    }
}

impl io::Write for BodyWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(64 << 10)];
        http::send(&http::Part { head: None, body: piece.to_vec() }, false)?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(http::send(&http::Part::default(), true)?)
    }
}
