//! The rules of stream processing, free of engine names, syntax, I/O and clocks.

#![no_std]

extern crate alloc;

mod time;

pub use time::{MAX_TIME, Millis, Moment, Window};
