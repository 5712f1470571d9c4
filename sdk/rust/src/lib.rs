//! The SDK for Kiln plugins. Each interface of the contract is a module, such as [`kv`] and [`queue`].
//!
//! ```
//! kiln::plugin!(|plugin| {
//!     plugin.http(|_request| {
//!         let visits = kiln::kv::increment("visits", 1, std::time::Duration::ZERO)?;
//!         Ok(kiln::Response::text(format!("visit {visits}")))
//!     });
//! });
//! ```

// The exports exist only in WebAssembly. Elsewhere the crate builds for editors and for unit tests.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]

#[macro_use]
mod abi;
#[rustfmt::skip]
#[allow(clippy::all)]
mod bindings_gen;
mod conversions;
mod dispatch;
mod exchange;
mod failure;
mod span;
mod system;

pub use bindings_gen::*;
pub use dispatch::Plugin;
pub use exchange::{Body, BodyWriter, Request, Response};
pub use failure::{Failure, Result};
pub use span::Span;
pub use system::{fill_random, random, Timestamp};
pub use types::{Code, Error};

/// Names the function that registers the plugin's handlers. Kiln runs it once and takes a snapshot,
/// from which every call starts. It may not call the host.
#[macro_export]
macro_rules! plugin {
    ($setup:expr) => {
        #[no_mangle]
        fn kiln_setup(plugin: &mut $crate::Plugin) {
            let setup: fn(&mut $crate::Plugin) = $setup;
            setup(plugin)
        }
    };
}

/// Adds a line to the call's log: `kiln::log!(Info, "visit {n}")`.
#[macro_export]
macro_rules! log {
    ($level:ident, $($format:tt)+) => {{
        let _ = $crate::log::write($crate::log::Level::$level, &format!($($format)+), &[]);
    }};
}
