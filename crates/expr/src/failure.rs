use std::fmt;

use crate::Value;

/// Why an expression has no value for a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure(Box<str>);

impl Failure {
    #[cold]
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string().into())
    }

    /// `value` stands where `wanted`, such as "a number", is needed.
    #[cold]
    pub(crate) fn expected(wanted: &str, value: &Value) -> Self {
        const SHOWN: usize = 60;
        let json = value.to_json();
        match json.char_indices().nth(SHOWN) {
            Some((cut, _)) => Self::new(format_args!("{}… is not {wanted}", &json[..cut])),
            None => Self::new(format_args!("{json} is not {wanted}")),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}
