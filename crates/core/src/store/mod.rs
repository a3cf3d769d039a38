//! Where the operator keeps its windows.

mod ledger;
mod sorted;
mod table;
mod tables;
mod timers;

pub use ledger::Ledger;
pub use table::Table;
pub use tables::Tables;

pub type HashMap<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
