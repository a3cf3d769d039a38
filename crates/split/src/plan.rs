//! What goes where. The main piece has all that the exports reach without entering a part, and a part has all else
//! that it reaches without entering another. So each part can load alone, and two may hold copies of a helper.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, ensure};
use wasmparser::ExternalKind;

use crate::manifest::Manifest;
use crate::module::Module;
use crate::pointers::{Item, Pointers};

#[derive(Default)]
pub struct Piece {
    pub items: BTreeSet<Item>,
    /// The functions that it uses and does not hold.
    pub borrowed: BTreeSet<u32>,
}

pub struct Plan {
    pub main: Piece,
    pub parts: Vec<Piece>,
    pub entries: Vec<Entry>,
}

/// A function of a part that is used outside it. The main piece has a stub for it.
#[derive(Clone, Copy)]
pub struct Entry {
    pub function: u32,
    pub part: usize,
    /// A new place at the end of the table, which is empty until the part is loaded.
    pub slot: u32,
}

impl Plan {
    pub fn new(module: &Module, pointers: &Pointers, manifest: &Manifest) -> Result<Self> {
        let graph = Graph { module, pointers, owners: manifest.owners(&module.functions) };
        let mut main = Piece::default();
        graph.fill(&mut main, None, graph.roots()?, &BTreeSet::new());

        let mut parts: Vec<Piece> = manifest.names().map(|_| Piece::default()).collect();
        let (mut entries, mut wanted) = (BTreeSet::new(), main.borrowed.clone());
        while let Some(function) = wanted.pop_first() {
            let Some(part) = graph.owners[function as usize] else { continue };
            if entries.insert((function, part)) {
                graph.fill(&mut parts[part], Some(part), vec![Item::Function(function)], &main.items);
                wanted.extend(&parts[part].borrowed);
            }
        }
        let entries = entries.into_iter().zip(module.tables[0].initial as u32..);
        let entries = entries.map(|((function, part), slot)| Entry { function, part, slot }).collect();
        Ok(Self { main, parts, entries })
    }
}

impl Piece {
    pub fn functions(&self) -> impl Iterator<Item = u32> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Function(index) = *item { Some(index) } else { None })
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.items.iter().filter_map(|item| if let Item::Slot(slot) = *item { Some(slot) } else { None })
    }

    /// In order of address. They may overlap.
    pub fn data(&self) -> impl Iterator<Item = Range<u32>> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Data { start, end } = *item { Some(start..end) } else { None })
    }
}

struct Graph<'a> {
    module: &'a Module<'a>,
    pointers: &'a Pointers<'a>,
    owners: Vec<Option<usize>>,
}

impl Graph<'_> {
    /// What JavaScript can call or is called for, and all data that may be written, which must be loaded only once.
    fn roots(&self) -> Result<Vec<Item>> {
        let Module { exports, start, imports, segments, .. } = self.module;
        let shows_slots =
            exports.iter().any(|export| export.kind == ExternalKind::Table && export.index == 0);
        ensure!(!shows_slots, "JavaScript can reach any function through the table");
        let exported = exports.iter().filter(|export| export.kind == ExternalKind::Func).map(|it| it.index);
        let functions = exported.chain(*start).chain(0..imports.len() as u32).map(Item::Function);
        let variables = segments.iter().filter(|segment| !self.pointers.constants.contains(&segment.address));
        let data =
            variables.map(|it| Item::Data { start: it.address, end: it.address + it.bytes.len() as u32 });
        Ok(functions.chain(data).collect())
    }

    /// Adds what the items in `open` reach, but for other parts and for what is `loaded` already.
    fn fill(&self, piece: &mut Piece, part: Option<usize>, mut open: Vec<Item>, loaded: &BTreeSet<Item>) {
        let is_foreign =
            |function: u32| self.owners[function as usize].is_some_and(|owner| Some(owner) != part);
        while let Some(item) = open.pop() {
            match item {
                Item::Function(function) if loaded.contains(&item) || is_foreign(function) => {
                    piece.borrowed.insert(function);
                }
                _ if !loaded.contains(&item) && piece.items.insert(item) => open.extend(self.uses(item)),
                _ => {}
            }
        }
    }

    fn uses(&self, item: Item) -> Vec<Item> {
        match item {
            Item::Function(index) => {
                let function = &self.module.functions[index as usize];
                function.callees().map(Item::Function).chain(self.pointers.of_function(function)).collect()
            }
            Item::Slot(slot) => Vec::from_iter(self.module.slots.get(&slot).copied().map(Item::Function)),
            Item::Data { start, end } => self.pointers.of_data(start..end),
        }
    }
}
