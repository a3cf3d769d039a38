//! Writes code with the indices that functions, types and locals have in one piece.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::{Context, Result};
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{Function, TypeSection, ValType};
use wasmparser::Operator;

use crate::module::Module;

/// Locals start here whatever the number of parameters, so that gzip finds the same code in more functions.
const FIRST_LOCAL: u32 = 8;

pub struct Numbers<'a> {
    module: &'a Module<'a>,
    functions: HashMap<u32, u32>,
    /// Those that have been asked for, by their old indices.
    types: Vec<u32>,
}

impl Reencode for Numbers<'_> {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32, reencode::Error> {
        Ok(self.of(function))
    }

    fn type_index(&mut self, ty: u32) -> Result<u32, reencode::Error> {
        Ok(self.of_type(ty))
    }
}

impl<'a> Numbers<'a> {
    pub fn new(module: &'a Module<'a>, order: impl IntoIterator<Item = &'a u32>) -> Self {
        Self { module, functions: order.into_iter().copied().zip(0..).collect(), types: Vec::new() }
    }

    pub fn of(&self, function: u32) -> u32 {
        self.functions[&function]
    }

    pub fn type_of(&mut self, function: u32) -> u32 {
        self.of_type(self.module.functions[function as usize].ty)
    }

    fn of_type(&mut self, ty: u32) -> u32 {
        let known = self.types.iter().position(|&known| known == ty);
        self.types.extend(known.is_none().then_some(ty));
        known.unwrap_or(self.types.len() - 1) as u32
    }

    /// Call it once all else is written.
    pub fn types(mut self) -> Result<TypeSection> {
        let mut section = TypeSection::new();
        for ty in std::mem::take(&mut self.types) {
            section.ty().func_type(&self.func_type(self.module.types[ty as usize].clone())?);
        }
        Ok(section)
    }

    /// The busiest locals of each type come first.
    pub fn body(&mut self, function: u32) -> Result<Function> {
        let parameters = self.module.parameters(function);
        let function = &self.module.functions[function as usize];
        let mut types = Vec::new();
        for group in function.body.as_ref().context("an import has no body")?.get_locals_reader()? {
            let (count, ty) = group?;
            types.extend(std::iter::repeat_n(self.val_type(ty)?, count as usize));
        }
        let mut code = function.code.clone();
        let mut mentions: Vec<&mut u32> =
            code.iter_mut().filter_map(local).filter(|index| **index >= parameters).collect();
        let mut uses = vec![0; types.len()];
        mentions.iter().for_each(|index| uses[(**index - parameters) as usize] += 1);
        let mut order: Vec<usize> = (0..types.len()).filter(|&old| uses[old] > 0).collect();
        order.sort_by_key(|&old| (types[old], Reverse(uses[old])));

        let padding = if order.is_empty() { 0 } else { FIRST_LOCAL.saturating_sub(parameters) };
        let places: HashMap<usize, u32> = order.iter().copied().zip(parameters + padding..).collect();
        mentions.iter_mut().for_each(|index| **index = places[&((**index - parameters) as usize)]);
        let locals = (0..padding).map(|_| ValType::I32).chain(order.iter().map(|&old| types[old]));
        let mut body = Function::new_with_locals_types(locals);
        for operator in code {
            body.instruction(&self.instruction(operator)?);
        }
        Ok(body)
    }
}

fn local<'a>(operator: &'a mut Operator) -> Option<&'a mut u32> {
    match operator {
        Operator::LocalGet { local_index }
        | Operator::LocalSet { local_index }
        | Operator::LocalTee { local_index } => Some(local_index),
        _ => None,
    }
}
