//! Which numbers in code and data are addresses, and of what. Only the linker's relocations tell.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use wasmparser::{
    BinaryReader, KnownCustom, Linking, Operator, Parser, Payload, RelocationEntry, RelocationType,
    SymbolInfo,
};

use crate::module::{Function, Module, Segment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Function(u32),
    /// A place in the table of functions.
    Slot(u32),
    /// The bytes of one constant or static.
    Data {
        start: u32,
        end: u32,
    },
}

const LOCATION_SIZE: u32 = 16;

/// A number in the code, and what it points at.
type Pointer = (u32, Item);

/// A function as the linker wrote it.
#[derive(Default)]
struct Linked {
    pointers: Vec<Pointer>,
    numbers: Vec<u32>,
}

pub struct Pointers<'a> {
    /// By the symbol of the function, since wasm-bindgen numbers them anew.
    in_code: HashMap<&'a str, Linked>,
    /// By the address of the pointer itself.
    in_data: BTreeMap<u32, Item>,
    /// Each `panic::Location`.
    locations: BTreeSet<Item>,
    /// The addresses that are never written to.
    pub constants: Range<u32>,
}

impl<'a> Pointers<'a> {
    pub fn read(linked: &'a [u8]) -> Result<Self> {
        let module = Module::read(linked)?;
        let Relocations { symbols, segments, code, data } = Relocations::read(linked)?;
        ensure!(segments.first() == Some(&".rodata"), "the module was not linked with --emit-relocs");
        let pointer = |&(position, entry): &(usize, RelocationEntry)| -> Result<Option<Pointer>> {
            use RelocationType::*;
            let mut reader = BinaryReader::new(&linked[position..], position);
            let value = match entry.ty {
                MemoryAddrLeb => reader.read_var_u32()?,
                MemoryAddrSleb | TableIndexSleb => reader.read_var_i32()? as u32,
                MemoryAddrI32 | TableIndexI32 => reader.read_u32()?,
                FunctionIndexLeb | TypeIndexLeb | GlobalIndexLeb | TableNumberLeb => return Ok(None),
                other => bail!("a relocation of the type {other:?}"),
            };
            Ok(match symbols[entry.index as usize] {
                SymbolInfo::Func { .. } => Some((value, Item::Slot(value))),
                SymbolInfo::Data { symbol: Some(symbol), .. } if symbol.index == 0 => {
                    let start = value.wrapping_sub(entry.addend as u32);
                    Some((value, Item::Data { start, end: start + symbol.size }))
                }
                _ => None,
            })
        };
        let within = |all: &'_ [(usize, RelocationEntry)], range: Range<usize>| {
            let index = |limit| all.partition_point(|(position, _)| *position < limit);
            index(range.start)..index(range.end)
        };

        let mut in_code = HashMap::<_, Linked>::new();
        for function in &module.functions {
            let Some(body) = &function.body else { continue };
            let linked = in_code.entry(without_hash(function.symbol)).or_default();
            for relocation in &code[within(&code, body.range())] {
                linked.pointers.extend(pointer(relocation)?);
            }
            for operator in body.get_operators_reader()? {
                linked.numbers.extend(number(&operator?));
            }
        }
        let mut in_data = BTreeMap::new();
        for segment in &module.segments {
            for relocation in &data[within(&data, segment.position..segment.position + segment.bytes.len())] {
                let address = segment.address + (relocation.0 - segment.position) as u32;
                in_data.extend(pointer(relocation)?.map(|(_, item)| (address, item)));
            }
        }
        let Segment { address, bytes, .. } = module.segments[0];
        let names_source = |item: &Item| match *item {
            Item::Data { start, end } => {
                bytes[(start - address) as usize..(end - address) as usize].ends_with(b".rs\0")
            }
            _ => false,
        };
        let locations = in_data.iter().filter(|(_, item)| names_source(item));
        let locations =
            locations.map(|(&start, _)| Item::Data { start, end: start + LOCATION_SIZE }).collect();
        Ok(Self { in_code, in_data, locations, constants: address..address + bytes.len() as u32 })
    }

    /// Passes null for each place in the source, which only a panic would read.
    pub fn forget_locations(&self, function: &mut Function) {
        let Some(Linked { pointers, numbers }) = self.in_code.get(without_hash(function.symbol)) else {
            return;
        };
        let locations: Vec<u32> =
            pointers.iter().filter(|(_, item)| self.locations.contains(item)).map(|it| it.0).collect();
        // The same number may also mean something else there, such as the end of the array before it.
        let count = |all: &[u32], value| all.iter().filter(|&&other| other == value).count();
        let is_location =
            |value| locations.contains(&value) && count(&locations, value) == count(numbers, value);
        for operator in &mut function.code {
            if matches!(*operator, Operator::I32Const { value } if is_location(value as u32)) {
                *operator = Operator::I32Const { value: 0 };
            }
        }
    }

    /// What is left of a function's pointers without its panics.
    pub fn of_function(&self, function: &Function) -> Vec<Item> {
        let numbers: HashSet<u32> = function.code.iter().filter_map(number).collect();
        let is_left = |&(value, item): &Pointer| numbers.contains(&value).then_some(item);
        match self.in_code.get(without_hash(function.symbol)) {
            Some(linked) => linked.pointers.iter().filter_map(is_left).collect(),
            // wasm-bindgen's shims have spaces in their names. A function that it renamed might hold any pointer.
            None if numbers.is_empty() || function.symbol.contains(' ') => Vec::new(),
            None => self.in_code.values().flat_map(|linked| &linked.pointers).filter_map(is_left).collect(),
        }
    }

    pub fn of_data(&self, addresses: Range<u32>) -> Vec<Item> {
        self.in_data.range(addresses).map(|(_, item)| *item).collect()
    }
}

/// wasm-bindgen takes a hash off the names of exports.
fn without_hash(symbol: &str) -> &str {
    let is_hash = |end: &str| end.len() == 16 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    symbol.rsplit_once('_').filter(|(_, end)| is_hash(end)).map_or(symbol, |(name, _)| name)
}

/// The constant or the memory offset of an instruction.
fn number(operator: &Operator) -> Option<u32> {
    macro_rules! offset {
        (memarg $memarg:ident) => {
            Some($memarg.offset as u32)
        };
        ($name:ident $other:ident) => {{
            _ = $other;
            None
        }};
    }
    macro_rules! search {
        ($(@$proposal:ident $op:ident $({ $($field:ident: $ty:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
            match operator {
                $(Operator::$op $({ $($field),* })? => None$($(.or(offset!($field $field)))*)?,)*
                _ => None,
            }
        };
    }
    if let Operator::I32Const { value } = *operator {
        return Some(value as u32);
    }
    wasmparser::for_each_operator!(search)
}

/// The linker's sections. Each relocation comes with its position in the file, in order.
#[derive(Default)]
struct Relocations<'a> {
    symbols: Vec<SymbolInfo<'a>>,
    segments: Vec<&'a str>,
    code: Vec<(usize, RelocationEntry)>,
    data: Vec<(usize, RelocationEntry)>,
}

impl<'a> Relocations<'a> {
    fn read(linked: &'a [u8]) -> Result<Self> {
        let (mut all, mut starts) = (Self::default(), Vec::new());
        for payload in Parser::new(0).parse_all(linked) {
            let payload = payload?;
            starts.extend(payload.as_section().map(|(_, range)| range.start));
            let Payload::CustomSection(section) = payload else { continue };
            match (section.as_known(), section.name()) {
                (KnownCustom::Linking(linking), _) => linking.into_iter().try_for_each(|it| all.take(it?))?,
                (KnownCustom::Reloc(relocations), name @ ("reloc.CODE" | "reloc.DATA")) => {
                    let list = if name == "reloc.CODE" { &mut all.code } else { &mut all.data };
                    for entry in relocations.entries() {
                        let entry = entry?;
                        list.push((
                            starts[relocations.section_index() as usize] + entry.offset as usize,
                            entry,
                        ));
                    }
                    list.sort_by_key(|(position, _)| *position);
                }
                _ => {}
            }
        }
        Ok(all)
    }

    fn take(&mut self, subsection: Linking<'a>) -> wasmparser::Result<()> {
        match subsection {
            Linking::SymbolTable(symbols) => self.symbols = symbols.into_iter().collect::<Result<_, _>>()?,
            Linking::SegmentInfo(segments) => {
                self.segments =
                    segments.into_iter().map(|it| it.map(|it| it.name)).collect::<Result<_, _>>()?;
            }
            _ => {}
        }
        Ok(())
    }
}
