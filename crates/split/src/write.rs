//! Writes the pieces. A part imports the main piece's memory, tables and globals, and fills in its share of them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use wasm_encoder::reencode::Reencode;
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, CustomSection, DataSection, ElementSection, Elements, EntityType,
    ExportKind, ExportSection, Function, FunctionSection, GlobalSection, ImportSection, MemorySection,
    NameMap, NameSection, StartSection, TableSection,
};

use crate::module::Module;
use crate::order::arrange;
use crate::plan::{Entry, Piece, Plan};
use crate::pointers::Item;
use crate::renumber::Numbers;

/// The export that fetches and instantiates a part, given its number.
const LOADER: &str = "load_part";
/// Where a part's imports come from.
const MAIN: &str = "";
/// A shorter gap between two constants costs less than another segment does.
const GAP: u32 = 12;

pub struct Writer<'a> {
    module: &'a Module<'a>,
    plan: &'a Plan,
    keeps_names: bool,
    /// The functions that parts take from the main piece. Each is exported under its place in this list.
    lent: Vec<u32>,
    /// The memory as it starts, with zeros for what nothing reads.
    image: Vec<u8>,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module<'a>, plan: &'a Plan, keeps_names: bool) -> Self {
        let lent: BTreeSet<u32> = plan.parts.iter().flat_map(|part| &part.borrowed).copied().collect();
        let mut whole = Vec::new();
        for segment in &module.segments {
            whole.resize(segment.address as usize, 0);
            whole.extend(segment.bytes);
        }
        let mut image = vec![0; whole.len()];
        for range in plan.parts.iter().chain([&plan.main]).flat_map(Piece::data).map(bytes) {
            image[range.clone()].copy_from_slice(&whole[range]);
        }
        Self { module, plan, keeps_names, lent: lent.into_iter().collect(), image }
    }

    /// `files` are the names of the parts, which the loader reads from custom sections.
    pub fn main(&self, files: &[String]) -> Result<Vec<u8>> {
        let Self { module, plan, .. } = *self;
        let (imported, defined) = arrange(module, &plan.main, (0..module.imports.len() as u32).collect());
        let stubbed = plan.entries.iter().map(|entry| entry.function);
        let order: Vec<u32> = imported.iter().chain(&defined).copied().chain(stubbed).collect();
        let mut numbers = Numbers::new(module, &order);

        let (mut functions, mut code) = define(&defined, &mut numbers)?;
        for entry in &plan.entries {
            functions.function(numbers.type_of(entry.function));
            code.function(&self.stub(entry, &mut numbers)?);
        }
        let mut imports = ImportSection::new();
        for &function in &imported {
            let (from, name) = module.imports[function as usize];
            imports.import(from, name, EntityType::Function(numbers.type_of(function)));
        }
        let mut exports = ExportSection::new();
        for export in &module.exports {
            numbers.parse_export(&mut exports, *export)?;
        }
        for (name, &function) in self.lent.iter().enumerate() {
            exports.export(&name.to_string(), ExportKind::Func, numbers.of(function));
        }
        let (mut tables, mut memories, mut globals) =
            (TableSection::new(), MemorySection::new(), GlobalSection::new());
        for (name, index, ty) in self.shared(&mut numbers)? {
            let kind = match ty {
                EntityType::Table(table) => {
                    tables.table(table);
                    ExportKind::Table
                }
                EntityType::Memory(memory) => {
                    memories.memory(memory);
                    ExportKind::Memory
                }
                _ => {
                    numbers.parse_global(&mut globals, module.globals[index as usize].clone())?;
                    ExportKind::Global
                }
            };
            exports.export(&name, kind, index);
        }
        let start = module.start.map(|start| StartSection { function_index: numbers.of(start) });
        let elements = self.elements(&plan.main, &numbers);

        let mut out = wasm_encoder::Module::new();
        out.section(&numbers.types()?).section(&imports).section(&functions);
        out.section(&tables).section(&memories).section(&globals).section(&exports);
        if let Some(start) = start {
            out.section(&start);
        }
        out.section(&elements).section(&code).section(&self.data(&plan.main));
        for file in files {
            out.section(&CustomSection { name: "part".into(), data: file.as_bytes().into() });
        }
        Ok(self.finish(out, &order))
    }

    pub fn part(&self, part: &Piece) -> Result<Vec<u8>> {
        let (imported, defined) = arrange(self.module, part, part.borrowed.iter().copied().collect());
        let order = [&imported[..], &defined].concat();
        let mut numbers = Numbers::new(self.module, &order);

        let (functions, code) = define(&defined, &mut numbers)?;
        let mut imports = ImportSection::new();
        for (name, _, ty) in self.shared(&mut numbers)? {
            imports.import(MAIN, &name, ty);
        }
        for function in imported {
            let name = self.lent.partition_point(|&lent| lent < function).to_string();
            imports.import(MAIN, &name, EntityType::Function(numbers.type_of(function)));
        }
        let elements = self.elements(part, &numbers);

        let mut out = wasm_encoder::Module::new();
        out.section(&numbers.types()?).section(&imports).section(&functions);
        out.section(&elements).section(&code).section(&self.data(part));
        Ok(self.finish(out, &order))
    }

    /// Loads the part if the entry's slot is still empty, and calls what is then in the slot.
    fn stub(&self, &Entry { function, part, slot }: &Entry, numbers: &mut Numbers) -> Result<Function> {
        let loader = numbers.of(self.module.exported_function(LOADER)?);
        let mut stub = Function::new([]);
        let mut code = stub.instructions();
        code.i32_const(slot as i32).table_get(0).ref_is_null();
        code.if_(BlockType::Empty).i32_const(part as i32).call(loader).end();
        for parameter in 0..self.module.parameters(function) {
            code.local_get(parameter);
        }
        code.i32_const(slot as i32).call_indirect(0, numbers.type_of(function)).end();
        Ok(stub)
    }

    /// The tables, memories and globals, each with a name for its export and its index.
    fn shared(&self, numbers: &mut Numbers) -> Result<Vec<(String, u32, EntityType)>> {
        let mut all = Vec::new();
        for (index, mut table) in (0..).zip(self.module.tables.iter().copied()) {
            if index == 0 {
                table.initial += self.plan.entries.len() as u64;
                table.maximum = Some(table.initial);
            }
            all.push((format!("t{index}"), index, numbers.table_type(table)?.into()));
        }
        for (index, memory) in (0..).zip(&self.module.memories) {
            all.push((format!("m{index}"), index, numbers.memory_type(*memory)?.into()));
        }
        for (index, global) in (0..).zip(&self.module.globals) {
            all.push((format!("g{index}"), index, numbers.global_type(global.ty)?.into()));
        }
        Ok(all)
    }

    fn elements(&self, piece: &Piece, numbers: &Numbers) -> ElementSection {
        let with_function = |slot| Some((slot, *self.module.slots.get(&slot)?));
        let entries = self.plan.entries.iter().map(|entry| (entry.slot, entry.function));
        // A function also takes the place of its stub, so that calls through pointers go straight to it.
        let of_main = self.plan.main.slots().filter_map(with_function).chain(entries);
        let held = of_main.filter(|&(_, function)| piece.items.contains(&Item::Function(function)));
        let slots: BTreeMap<u32, u32> = piece.slots().filter_map(with_function).chain(held).collect();
        let mut elements = ElementSection::new();
        for run in Vec::from_iter(slots).chunk_by(|a, b| a.0 + 1 == b.0) {
            let functions = run.iter().map(|&(_, function)| numbers.of(function)).collect();
            elements.active(None, &ConstExpr::i32_const(run[0].0 as i32), Elements::Functions(functions));
        }
        elements
    }

    fn data(&self, piece: &Piece) -> DataSection {
        let mut runs: Vec<Range<u32>> = Vec::new();
        for range in piece.data() {
            match runs.last_mut() {
                Some(run) if range.start <= run.end + GAP => run.end = run.end.max(range.end),
                _ => runs.push(range),
            }
        }
        let mut data = DataSection::new();
        for run in runs {
            data.active(0, &ConstExpr::i32_const(run.start as i32), self.image[bytes(run)].iter().copied());
        }
        data
    }

    fn finish(&self, mut out: wasm_encoder::Module, order: &[u32]) -> Vec<u8> {
        if self.keeps_names {
            let (mut functions, mut names) = (NameMap::new(), NameSection::new());
            for (new, &old) in (0..).zip(order) {
                functions.append(new, &self.module.functions[old as usize].name);
            }
            names.functions(&functions);
            out.section(&names);
        }
        out.finish()
    }
}

fn define(defined: &[u32], numbers: &mut Numbers) -> Result<(FunctionSection, CodeSection)> {
    let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
    for &function in defined {
        functions.function(numbers.type_of(function));
        code.function(&numbers.body(function)?);
    }
    Ok((functions, code))
}

fn bytes(range: Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
