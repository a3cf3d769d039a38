//! Writes the pieces. A part imports the main piece's memory, tables and globals, and fills in its share of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::convert::Infallible;
use std::ops::Range;

use anyhow::Result;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, CustomSection, DataSection, ElementSection, Elements, EntityType,
    ExportKind, ExportSection, Function, FunctionSection, GlobalSection, ImportSection, MemorySection,
    NameMap, NameSection, StartSection, TableSection, TypeSection,
};

use crate::module::Module;
use crate::order::arrange;
use crate::plan::{Piece, Plan};
use crate::pointers::Item;

/// The export that fetches and instantiates a part, given its number.
const LOADER: &str = "load_part";
/// Where a part's imports come from.
const MAIN: &str = "";
/// A shorter gap between two constants costs less than another segment does.
const GAP: u32 = 12;

pub struct Writer<'a> {
    module: &'a Module<'a>,
    plan: &'a Plan,
    /// The functions that parts take from the main piece. Each is exported under its place in this list.
    lent: Vec<u32>,
    /// The memory as it starts, with zeros for what nothing reads.
    image: Vec<u8>,
}

/// The new index of each function.
struct Numbers(HashMap<u32, u32>);

impl Reencode for Numbers {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32, reencode::Error> {
        Ok(self.0[&function])
    }
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module<'a>, plan: &'a Plan) -> Self {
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
        Self { module, plan, lent: lent.into_iter().collect(), image }
    }

    /// `files` are the names of the parts, which the loader reads from a custom section.
    pub fn main(&self, files: &[String]) -> Result<Vec<u8>> {
        let Self { module, plan, .. } = *self;
        let (imported, mut defined) = arrange(module, &plan.main, (0..module.imports.len() as u32).collect());
        let mut numbers =
            Numbers::of(imported.iter().chain(&defined).chain(plan.entries.iter().map(|it| &it.0)));
        let mut code = self.code(&defined, &mut numbers)?;
        for (slot, (function, part)) in self.entries() {
            code.function(&self.stub(function, slot, part, numbers.0[&module.exported_function(LOADER)?]));
            defined.push(function);
        }

        let mut imports = ImportSection::new();
        for &function in &imported {
            let (from, name) = module.imports[function as usize];
            imports.import(from, name, EntityType::Function(module.functions[function as usize].ty));
        }
        let (mut tables, mut memories, mut globals) =
            (TableSection::new(), MemorySection::new(), GlobalSection::new());
        let mut exports = ExportSection::new();
        for export in &module.exports {
            numbers.parse_export(&mut exports, *export)?;
        }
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
            if !files.is_empty() {
                exports.export(&name, kind, index);
            }
        }
        for (name, function) in self.lent.iter().enumerate() {
            exports.export(&name.to_string(), ExportKind::Func, numbers.0[function]);
        }

        let mut out = self.begin(&imports, &defined, &mut numbers)?;
        out.section(&tables).section(&memories).section(&globals).section(&exports);
        if let Some(start) = module.start {
            out.section(&StartSection { function_index: numbers.0[&start] });
        }
        out.section(&self.elements(&plan.main, &numbers)).section(&code).section(&self.data(&plan.main));
        for file in files {
            out.section(&CustomSection { name: "part".into(), data: file.as_bytes().into() });
        }
        Ok(self.finish(out, &numbers))
    }

    pub fn part(&self, part: &Piece) -> Result<Vec<u8>> {
        let (imported, defined) = arrange(self.module, part, part.borrowed.iter().copied().collect());
        let mut numbers = Numbers::of(imported.iter().chain(&defined));
        let mut imports = ImportSection::new();
        for (name, _, ty) in self.shared(&mut numbers)? {
            imports.import(MAIN, &name, ty);
        }
        for function in imported {
            let name = self.lent.partition_point(|&lent| lent < function).to_string();
            imports.import(MAIN, &name, EntityType::Function(self.module.functions[function as usize].ty));
        }
        let mut out = self.begin(&imports, &defined, &mut numbers)?;
        out.section(&self.elements(part, &numbers));
        out.section(&self.code(&defined, &mut numbers)?).section(&self.data(part));
        Ok(self.finish(out, &numbers))
    }

    /// Each entry to a part has a new slot at the end of the table, which is empty until that part is loaded.
    fn entries(&self) -> impl Iterator<Item = (u32, (u32, usize))> {
        (self.module.tables[0].initial as u32..).zip(self.plan.entries.iter().copied())
    }

    fn stub(&self, function: u32, slot: u32, part: usize, loader: u32) -> Function {
        let ty = self.module.functions[function as usize].ty;
        let mut stub = Function::new([]);
        let mut code = stub.instructions();
        code.i32_const(slot as i32).table_get(0).ref_is_null();
        code.if_(BlockType::Empty).i32_const(part as i32).call(loader).end();
        for parameter in 0..self.module.types[ty as usize].params().len() {
            code.local_get(parameter as u32);
        }
        code.i32_const(slot as i32).call_indirect(0, ty).end();
        stub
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

    fn begin(
        &self,
        imports: &ImportSection,
        defined: &[u32],
        numbers: &mut Numbers,
    ) -> Result<wasm_encoder::Module> {
        let (mut types, mut functions) = (TypeSection::new(), FunctionSection::new());
        for ty in &self.module.types {
            types.ty().func_type(&numbers.func_type(ty.clone())?);
        }
        for &function in defined {
            functions.function(self.module.functions[function as usize].ty);
        }
        let mut out = wasm_encoder::Module::new();
        out.section(&types).section(imports).section(&functions);
        Ok(out)
    }

    fn elements(&self, piece: &Piece, numbers: &Numbers) -> ElementSection {
        let with_function = |slot| Some((slot, *self.module.slots.get(&slot)?));
        // A function takes the place of its stub, so that calls through pointers go straight to it.
        let is_held = |&(_, function): &(u32, u32)| piece.items.contains(&Item::Function(function));
        let stubs = self.plan.main.slots().filter_map(with_function).filter(is_held);
        let old = piece.slots().filter_map(with_function).chain(stubs);
        let own = self.entries().filter(|(_, (_, part))| std::ptr::eq(&self.plan.parts[*part], piece));
        let slots: BTreeMap<u32, u32> =
            old.chain(own.map(|(slot, (function, _))| (slot, function))).collect();
        let mut elements = ElementSection::new();
        for run in Vec::from_iter(slots).chunk_by(|a, b| a.0 + 1 == b.0) {
            let functions = run.iter().map(|(_, function)| numbers.0[function]).collect();
            elements.active(None, &ConstExpr::i32_const(run[0].0 as i32), Elements::Functions(functions));
        }
        elements
    }

    fn code(&self, defined: &[u32], numbers: &mut Numbers) -> Result<CodeSection> {
        let mut code = CodeSection::new();
        for function in defined.iter().map(|&index| &self.module.functions[index as usize]) {
            let Some(body) = &function.body else { continue };
            let mut written = numbers.new_function_with_parsed_locals(body)?;
            for operator in &function.code {
                written.instruction(&numbers.instruction(operator.clone())?);
            }
            code.function(&written);
        }
        Ok(code)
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

    /// The names serve a size profile, and wasm-opt drops them.
    fn finish(&self, mut out: wasm_encoder::Module, numbers: &Numbers) -> Vec<u8> {
        let (mut functions, mut names) = (NameMap::new(), NameSection::new());
        for (new, old) in BTreeMap::from_iter(numbers.0.iter().map(|(old, new)| (*new, *old))) {
            functions.append(new, &self.module.functions[old as usize].name);
        }
        names.functions(&functions);
        out.section(&names);
        out.section(&CustomSection { name: "target_features".into(), data: self.module.features.into() });
        out.finish()
    }
}

impl Numbers {
    fn of<'a>(functions: impl Iterator<Item = &'a u32>) -> Self {
        Self(functions.copied().zip(0..).collect())
    }
}

fn bytes(range: Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
