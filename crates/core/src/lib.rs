//! The rules of stream processing, free of engine names, syntax, I/O and clocks.

#![no_std]

extern crate alloc;

mod assign;
mod partition;
mod random;
mod time;

pub use assign::{Assignor, Subscriber, TopicPartition};
pub use partition::{Partitioner, Placer, partition_of};
pub use random::Random;
pub use time::{MAX_TIME, Millis, Moment, Window};
