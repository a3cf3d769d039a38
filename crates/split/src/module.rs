//! A module as the linker and wasm-bindgen write it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, Export, FuncType, FunctionBody, Global, KnownCustom,
    MemoryType, Name, Operator, Parser, Payload, TableType, TypeRef,
};

#[derive(Default)]
pub struct Module<'a> {
    pub types: Vec<FuncType>,
    /// The module and the name of each of the first functions.
    pub imports: Vec<(&'a str, &'a str)>,
    pub functions: Vec<Function<'a>>,
    /// The first holds the functions that have an address.
    pub tables: Vec<TableType>,
    pub memories: Vec<MemoryType>,
    pub globals: Vec<Global<'a>>,
    pub exports: Vec<Export<'a>>,
    pub start: Option<u32>,
    /// The function at each place of the first table.
    pub slots: BTreeMap<u32, u32>,
    pub segments: Vec<Segment<'a>>,
}

#[derive(Default)]
pub struct Function<'a> {
    pub symbol: &'a str,
    pub name: String,
    pub ty: u32,
    /// An import has none.
    pub body: Option<FunctionBody<'a>>,
    /// Without the code that prepares a panic.
    pub code: Vec<Operator<'a>>,
}

pub struct Segment<'a> {
    pub address: u32,
    pub bytes: &'a [u8],
    /// Where the bytes are in the file.
    pub position: usize,
}

impl<'a> Module<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut module = Self::default();
        let mut bodies = Vec::new();
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::CodeSectionEntry(body) => bodies.push(body),
                payload => module.take(payload)?,
            }
        }
        for (function, body) in module.functions[module.imports.len()..].iter_mut().zip(bodies) {
            (function.code, function.body) = (without_panics(&body)?, Some(body));
        }
        Ok(module)
    }

    fn take(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::TypeSection(types) => {
                self.types = types.into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import?;
                    let TypeRef::Func(ty) = import.ty else { bail!("{} is not a function", import.name) };
                    self.imports.push((import.module, import.name));
                    self.functions.push(Function { ty, ..Function::default() });
                }
            }
            Payload::FunctionSection(types) => {
                for ty in types {
                    self.functions.push(Function { ty: ty?, ..Function::default() });
                }
            }
            Payload::TableSection(tables) => {
                self.tables = tables.into_iter().map(|table| Ok(table?.ty)).collect::<Result<_>>()?;
            }
            Payload::MemorySection(all) => self.memories = all.into_iter().collect::<Result<_, _>>()?,
            Payload::GlobalSection(all) => self.globals = all.into_iter().collect::<Result<_, _>>()?,
            Payload::ExportSection(all) => self.exports = all.into_iter().collect::<Result<_, _>>()?,
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::ElementSection(elements) => {
                for element in elements {
                    let element = element?;
                    let (
                        ElementKind::Active { table_index: None | Some(0), offset_expr },
                        ElementItems::Functions(functions),
                    ) = (element.kind, element.items)
                    else {
                        bail!("an element segment is not a list of functions for the first table")
                    };
                    for (slot, function) in (constant(&offset_expr)?..).zip(functions) {
                        self.slots.insert(slot, function?);
                    }
                }
            }
            Payload::DataSection(segments) => {
                for data in segments {
                    let data = data?;
                    let DataKind::Active { offset_expr, .. } = data.kind else { bail!("passive data") };
                    let position = data.range.end - data.data.len();
                    self.segments.push(Segment {
                        address: constant(&offset_expr)?,
                        bytes: data.data,
                        position,
                    });
                }
            }
            Payload::CustomSection(section) => {
                let KnownCustom::Name(names) = section.as_known() else { return Ok(()) };
                for names in names {
                    let Name::Function(names) = names? else { continue };
                    for naming in names {
                        let naming = naming?;
                        let function = &mut self.functions[naming.index as usize];
                        function.symbol = naming.name;
                        function.name = format!("{:#}", rustc_demangle::demangle(naming.name));
                    }
                }
            }
            payload => ensure!(!matches!(payload, Payload::TagSection(_)), "panics must abort"),
        }
        Ok(())
    }

    pub fn parameters(&self, function: u32) -> u32 {
        self.types[self.functions[function as usize].ty as usize].params().len() as u32
    }

    pub fn exported_function(&self, name: &str) -> Result<u32> {
        let export = self.exports.iter().find(|export| export.name == name);
        Ok(export.with_context(|| format!("the module does not export {name}"))?.index)
    }
}

impl Function<'_> {
    pub fn callees(&self) -> impl Iterator<Item = u32> {
        self.code.iter().filter_map(|operator| match *operator {
            Operator::Call { function_index }
            | Operator::ReturnCall { function_index }
            | Operator::RefFunc { function_index } => Some(function_index),
            _ => None,
        })
    }
}

fn constant(expression: &ConstExpr) -> Result<u32> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value as u32),
        other => bail!("a segment is placed by {other:?}"),
    }
}

/// A panic is a straight run of code that ends in a trap. The check that leads there and the trap both stay.
fn without_panics<'a>(body: &FunctionBody<'a>) -> Result<Vec<Operator<'a>>> {
    use Operator::*;
    let (mut code, mut straight_from) = (Vec::new(), 0);
    for operator in body.get_operators_reader()? {
        let operator = operator?;
        if operator == Unreachable {
            code.truncate(straight_from);
        }
        let opens = matches!(operator, Block { .. } | Loop { .. } | If { .. } | Else | End);
        let leaves =
            matches!(operator, Br { .. } | BrIf { .. } | BrTable { .. } | Return | ReturnCall { .. });
        code.push(operator);
        if opens || leaves {
            straight_from = code.len();
        }
    }
    Ok(code)
}
