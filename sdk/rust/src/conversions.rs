//! The standard traits of generated types.

use crate::{sql::Value, types::Pair, Error, Timestamp};
use std::{fmt, io};

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        io::Error::new(io::ErrorKind::Other, error)
    }
}

impl<K: Into<String>, V: Into<String>> From<(K, V)> for Pair {
    fn from((key, value): (K, V)) -> Self {
        Pair { key: key.into(), value: value.into() }
    }
}

macro_rules! sql_values {
    ($($type:ty => $case:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self { Value::$case(value.into()) }
        }
    )*};
}

sql_values!(bool => Boolean, i32 => Integer, i64 => Integer, f64 => Real, &str => Text, String => Text,
    &[u8] => Bytes, Vec<u8> => Bytes, Timestamp => Timestamp);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Null, Into::into)
    }
}
